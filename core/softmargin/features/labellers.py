"""The column that says who gave each label."""

import re

import numpy as np

from softmargin.arrays import Ints
from softmargin.features.relations import read_entities
from softmargin.tables.names import name_words
from softmargin.tables.table import Table

_NAME = re.compile(
    r"(label )?(labell?er|annotator|tagger|rater)( ?(id|name|email|code|key|no|number))?"
    r"|(labell?ed|annotated|tagged) ?by|(label|annotation) ?(author|source)"
)


def find_labeller(names: list[str]) -> str | None:
    """The one column that is named as a labeller's would be."""
    found = [name for name in names if _NAME.fullmatch(name_words(name))]
    return found[0] if len(found) == 1 else None


def read_labellers(table: Table, name: str, rows: Ints) -> Ints:
    """A number for each row, from 0 with no gaps. The rows that name nobody share the last."""
    return read_entities(table, name, rows, blanks_apart=False).astype(np.int32)
