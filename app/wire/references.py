"""Model names, and the references `NAME`, `NAME@3` and `NAME@ALIAS`."""

import re

from softmargin.errors import InvalidInputError

NAME = r"[A-Za-z0-9_.-]{1,64}"
ALIAS = r"[A-Za-z][A-Za-z0-9_.-]{0,63}"
VERSION = r"[0-9]{1,9}"
REFERENCE = re.compile(f"({NAME})(?:@(?:({VERSION})|({ALIAS})))?")

NAME_RULE = "up to 64 letters, digits, '_', '-' and '.'"


def parse_reference(text: str) -> tuple[str, int | str | None]:
    """The name, and the version or alias if there is one."""
    match = REFERENCE.fullmatch(text)
    if match is None:
        raise InvalidInputError(
            f"{text[:140]!r} is not a model reference. Write NAME, NAME@VERSION or NAME@ALIAS, "
            f"where a name is {NAME_RULE}."
        )
    name, version, alias = match.groups()
    return name, int(version) if version else alias


def is_numbered(reference: str) -> bool:
    return isinstance(parse_reference(reference)[1], int)


def check_name(name: str) -> str:
    if not re.fullmatch(NAME, name):
        raise InvalidInputError(f"{name[:70]!r} cannot be a model's name, which is {NAME_RULE}.")
    if name in (".", ".."):
        raise InvalidInputError(f"{name!r} cannot be a model's name, because it cannot stand in a URL.")
    return name


def check_alias(alias: str) -> str:
    if not re.fullmatch(ALIAS, alias):
        raise InvalidInputError(f"{alias[:70]!r} cannot be an alias, which is {NAME_RULE}, first a letter.")
    return alias
