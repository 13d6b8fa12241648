"""A column of texts, as weighted n-grams. An untidy category, such as a job title, is a category too."""

from typing import TYPE_CHECKING, Any, Self

from softmargin.arrays import Floats32
from softmargin.encoded import SparseBlock
from softmargin.errors import TooLargeError
from softmargin.features.category import Category
from softmargin.features.feature import Feature, Shortcut
from softmargin.features.vocabulary import Vocabulary
from softmargin.tables.cells import cell_text, is_missing, loose_text, quote
from softmargin.tables.column_cells import Cells

if TYPE_CHECKING:
    from softmargin.tables.table import TableCells

MOST_CHARACTERS = 1_000_000
_LONGEST_MARK_OF_A_GAP = 16


class Text(Feature, frozen=True, tag="text"):
    """Empty, missing and new texts are all to be expected, so none of them gets a warning."""

    vocabulary: Vocabulary
    category: Category | None = None  # of the whole values, if enough of them repeat

    def __post_init__(self) -> None:
        if not len(self.vocabulary):
            raise ValueError("a text feature has no n-grams")

    @classmethod
    def fit(cls, cells: "TableCells", warnings: list[str]) -> Self | str:
        vocabulary = Vocabulary.fit(_texts(cells))
        if not len(vocabulary):
            return "no part of its text repeats"
        category = Category.fit(cells, []) if cells.column.type == "category" else None
        return cls(
            name=cells.name,
            vocabulary=vocabulary,
            category=category if isinstance(category, Category) else None,
        )

    @property
    def levels(self) -> tuple[int, ...]:
        return self.category.levels if self.category else ()

    @property
    def sparse_width(self) -> int:
        return len(self.vocabulary)

    def encode(self, cells: Cells, warnings: list[str]) -> list[Floats32]:
        return self.category.encode(cells, []) if self.category else []

    def encode_sparse(self, cells: Cells, warnings: list[str]) -> SparseBlock:
        return self.vocabulary.encode(_texts(cells))

    def shortcut(self) -> Shortcut:
        if self.category is None:
            return lambda cell: ()
        known, unseen = self.category.shortcut(), self.category.unseen_code

        def code(cell: Any) -> float:
            try:
                return known(cell)
            except KeyError:
                return unseen

        return code


def _texts(cells: Cells) -> list[str]:
    """Each row's text, without letter case or typography."""
    values, positions = cells.distinct()
    texts = list(map(cell_text, values))
    if max(map(len, texts), default=0) > MOST_CHARACTERS:
        row = next(row for row, at in enumerate(positions) if len(texts[at]) > MOST_CHARACTERS)
        length = len(texts[positions[row]])
        raise TooLargeError(
            f"Column {quote(cells.name)} has {length:,} characters in {cells.place(row)}, "
            f"and the limit for a text is {MOST_CHARACTERS:,}. Shorten it."
        )
    texts = [
        "" if len(text) <= _LONGEST_MARK_OF_A_GAP and is_missing(text.strip()) else loose_text(text)
        for text in texts
    ]
    return [texts[at] for at in positions.tolist()]
