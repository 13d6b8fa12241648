"""What callers rely on in a model, and whether another model can take its place without surprising them."""

from dataclasses import dataclass
from typing import Any, Self

from softmargin.errors import ConflictError


@dataclass(frozen=True)
class Signature:
    target: str
    classes: list[Any]
    columns: list[str]

    @classmethod
    def of(cls, summary: dict[str, Any]) -> Self:
        return cls(summary["target"], summary["classes"], [each["name"] for each in summary["features"]])

    def require_same_task(self, served: Self, reference: str) -> None:
        """Raises if those who call `reference`, and get `served`, would get answers to another question."""
        if self.target != served.target:
            change = f"predicts {served.target!r}, and this model predicts {self.target!r}"
        elif _typed(self.classes).isdisjoint(_typed(served.classes)):
            change = f"answers with {_some(served.classes)}, and this model with {_some(self.classes)}"
        else:
            return
        raise ConflictError(
            f"{reference} {change}. Use another name, or set `force` to change what its callers get."
        )

    def new_column_warnings(self, earlier: Self, reference: str) -> list[str]:
        known = set(earlier.columns)
        added = [column for column in self.columns if column not in known]
        if not added:
            return []
        return [
            f"This version needs {'a column' if len(added) == 1 else 'columns'} that {reference} does not: "
            f"{_some(added)}. Callers must send every column, so update them, or train with `ignore`."
        ]


def _typed(classes: list[Any]) -> set[tuple[bool, Any]]:
    """To Python `True` is 1, but not to a caller who reads JSON."""
    return {(isinstance(label, bool), label) for label in classes}


def _some(values: list[Any], most: int = 10) -> str:
    listed = ", ".join(map(repr, values[:most]))
    return listed if len(values) <= most else f"{listed} and {len(values) - most:,} more"
