"""Refuses a target that is not a set of classes: amounts, lists of labels, or too many values to learn."""

import re

import numpy as np

from softmargin.arrays import Ints, Label
from softmargin.errors import InvalidInputError
from softmargin.limits import Limits
from softmargin.tables.cells import count_of, quote
from softmargin.tables.table import Table

_FEW_CLASSES = 20
_BRACKETED = re.compile(r"\[.*\]|\{.*\}|\(.*\)")


def check_classes(
    table: Table, target: str, classes: list[Label], counts: Ints, limits: Limits, declared: bool
) -> None:
    """`counts` has the rows of each class. `declared` is the user's word that these are categories."""
    if not classes:
        raise InvalidInputError(f"No row has a label in the target {quote(target)}.")
    if len(classes) == 1:
        raise InvalidInputError(
            f"The target {quote(target)} has only one class, {quote(classes[0])}. Training needs two."
        )
    if not declared and (several := _find_list(classes, counts)):
        raise InvalidInputError(
            f"The target {quote(target)} holds lists of labels, such as {quote(several)}, and a row can have "
            "only one. Train a model for each label, or list the target in `categorical` "
            "if each list is a class."
        )
    hardly_repeats = len(classes) > counts.sum() / 2
    is_measured = (
        not declared
        and table.column(target).type == "number"
        and _are_amounts(table, target, classes, counts)
    )
    if len(classes) > limits.classes or is_measured or (hardly_repeats and len(classes) > _FEW_CLASSES):
        raise too_many_classes(table, target, len(classes), limits)


def too_many_classes(table: Table, target: str, count: int, limits: Limits) -> InvalidInputError:
    row = table.cells(target).is_not_null().arg_max() or 0
    found = (
        f"The target {quote(target)} has {count:,} distinct values in {count_of(table.rows, 'row')}, "
        f"such as {quote(table.values(target, [row])[0])} in {table.place(row)}"
    )
    limit = f" The limit is {limits.classes:,} classes." if count > limits.classes else ""
    if table.column(target).type != "number":
        return InvalidInputError(
            f"{found}, which is too many to learn.{limit} Merge some, or choose another target."
        )
    codes = "" if limit else " If the numbers are codes, list the target in `categorical`."
    return InvalidInputError(
        f"{found}, so it looks continuous.{limit} Group it into classes, or choose another target.{codes}"
    )


def _are_amounts(table: Table, target: str, classes: list[Label], counts: Ints) -> bool:
    """Codes each have many rows. Amounts thin out toward their ends, and leave gaps."""
    rows, has_fractions = counts.sum(), table.has_fractions(target)
    if len(classes) <= _FEW_CLASSES:
        return bool(
            len(classes) > rows / 2 and (rows > 5 if has_fractions else len(classes) > _FEW_CLASSES / 2)
        )
    values = table.parse(target, "number", table.column(target).notation).values
    has_gaps = np.nanmax(values) - np.nanmin(values) >= 1.2 * len(classes)
    return bool(
        has_fractions
        or np.mean(counts < 5) > (0.1 if has_gaps else 0.3)
        or (has_gaps and np.median(counts) < 10)
    )


def _find_list(classes: list[Label], counts: Ints) -> str | None:
    """A label such as ['a', 'b'], or a|b where a and b are labels too. [0, 10] among ranges is none."""
    texts = {label: count for label, count in zip(classes, counts, strict=True) if isinstance(label, str)}
    if texts and all(map(_BRACKETED.fullmatch, texts)):
        lengths = {len(re.split(r",|['\"] ['\"]|(?<=\d) (?=\d)", text)) for text in texts}
        lists = [
            text for text in texts if re.search(r"['\"],? ?['\"]", text) or (len(lengths) > 1 and "," in text)
        ]
        return next(iter(lists), None)
    split = {text: re.split(r" *(?:[;|]|,(?!\d)|(?<!\d),) *", text) for text in texts}
    lists = [text for text, parts in split.items() if len(parts) > 1 and all(part in texts for part in parts)]
    is_habit = len(lists) > 1 or sum(texts[text] for text in lists) > counts.sum() / 50
    return lists[0] if is_habit else None
