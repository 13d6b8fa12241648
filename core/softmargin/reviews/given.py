"""Tells apart the forms in which a Python caller may hold reviews."""

from collections.abc import Mapping
from typing import Any

REVIEWED_LABEL, DROP = "reviewed_label", "drop"


def as_answers(reviews: Any) -> list[Any] | None:
    """A list of answers, each with `row` or `id` and `label` or `drop`. None if the reviews are a table."""
    if isinstance(reviews, Mapping) and REVIEWED_LABEL not in reviews:
        if reviews.keys() & {"row", "id"}:
            return [reviews]
        return [{"row": row, "label": label} for row, label in reviews.items()]
    if not isinstance(reviews, list | tuple):
        return None
    return (
        None if any(isinstance(row, Mapping) and REVIEWED_LABEL in row for row in reviews) else list(reviews)
    )
