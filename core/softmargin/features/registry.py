"""The feature that each type of column becomes."""

from softmargin.features.category import Category
from softmargin.features.date import Date
from softmargin.features.feature import Feature
from softmargin.features.number import Number
from softmargin.features.text import Text

FEATURES: dict[str, type[Feature]] = {
    "number": Number,
    "date": Date,
    "category": Category,
    "text": Text,
}
