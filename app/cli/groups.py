"""Options that are declared once, and that a command takes together as one dict of a request's fields."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, get_args

Fields = dict[str, Any]


@dataclass(frozen=True)
class Group:
    """Marks a parameter of a command. The options are the parameters of `gather`, which makes the dict."""

    gather: Callable[..., Fields]

    @property
    def options(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.gather).parameters.values())


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer must see it, with each group's options in the group's place."""
    groups: dict[str, Group] = {}
    parameters = []
    for name, parameter in inspect.signature(command).parameters.items():
        match get_args(parameter.annotation):
            case (_, Group() as group):
                groups[name] = group
                parameters += group.options
            case _:
                parameters.append(parameter)

    @wraps(command)
    def run(**given: Any) -> None:
        for name, group in groups.items():
            fields = group.gather(**{option.name: given.pop(option.name) for option in group.options})
            given[name] = {field: value for field, value in fields.items() if value is not None}
        command(**given)

    by_keyword = [parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY) for parameter in parameters]
    run.__signature__ = inspect.Signature(by_keyword)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
