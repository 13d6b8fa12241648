"""Column names: making them usable, and finding one however it is spelled."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from softmargin.errors import InvalidInputError
from softmargin.tables.cells import clean_text, quote, quote_some


def numbered_name(position: int) -> str:
    return f"column_{position + 1}"


def is_numbered(name: str) -> bool:
    return re.fullmatch(r"column_\d+", name) is not None


def loose_name(name: str) -> str:
    """What `Monthly Charges`, `monthly_charges` and `MonthlyCharges` have in common."""
    return re.sub(r"[\s_\0]|(?<=\w)-(?=\w)", "", unicodedata.normalize("NFKC", name).casefold())


def name_words(name: str) -> str:
    """`customerID` and `Customer_Id` both become `customer id`."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def unique_names(header: Sequence[str]) -> tuple[list[str], list[str]]:
    """A distinct name for each column, and a warning if any had to change."""
    given = [clean_text(name) or numbered_name(position) for position, name in enumerate(header)]
    taken, seen = set(given), Counter[str]()
    names, renamed = [], []
    for name in given:
        seen[name] += 1
        if seen[name] > 1:
            while f"{name}_{seen[name]}" in taken:
                seen[name] += 1
            name = f"{name}_{seen[name]}"
            taken.add(name)
            renamed.append(name)
        names.append(name)
    return names, [f"Columns that repeat a name are now called {quote_some(renamed)}."] if renamed else []


def match_names(wanted: Sequence[str], available: Iterable[str]) -> list[str | None]:
    """For each wanted name, the available one that is equal, or else the only one that is loosely equal."""
    offered = dict.fromkeys(available)
    if all(name in offered for name in wanted):
        return list(wanted)
    spellings: dict[str, list[str]] = {}
    for name in offered.keys() - set(wanted):
        spellings.setdefault(loose_name(name), []).append(name)
    # Of a model's `a` and `A`, neither may stand in for the other.
    claims = Counter(loose_name(name) for name in wanted if name not in offered)

    def match(name: str) -> str | None:
        candidates = spellings.get(loose_name(name), [])
        return candidates[0] if len(candidates) == claims[loose_name(name)] == 1 else None

    return [name if name in offered else match(name) for name in wanted]


def require_names(wanted: Sequence[str], available: Sequence[str], purpose: str) -> list[str]:
    """Like `match_names`, but an absent column is an error, which says that it is needed for `purpose`."""
    found = match_names(wanted, available)
    absent = [name for name, match in zip(wanted, found, strict=True) if match is None]
    if absent:
        advice = _advice(absent[0], [name for name in available if name not in found], available)
        raise InvalidInputError(f"There is no column {quote_some(absent, 10)} for {purpose}. {advice}")
    return [name for name in found if name is not None]


def _advice(absent: str, unclaimed: Sequence[str], available: Sequence[str]) -> str:
    if not available:
        return "No columns were sent."
    if all(map(is_numbered, available)):
        return (
            f"The table was read without a header, as column_1 to {available[-1]}. "
            "If its first row names the columns, set `header` to true."
        )
    spellings = {loose_name(name[:100]): name for name in unclaimed}
    if near := difflib.get_close_matches(loose_name(absent[:100]), spellings, n=1, cutoff=0.7):
        return f"Did you mean {quote(spellings[near[0]])}?"
    no_header = " If the first row is data, set `header` to false." if is_numbered(absent) else ""
    return f"The columns are {quote_some(available, 20)}.{no_header}"


def named_apart(theirs: Collection[str], ours: Collection[str]) -> list[str]:
    """The user's column names for a table that also has ours: a second `label` becomes `table.label`."""

    def apart(name: str) -> str:
        renamed = name
        while renamed in ours or (renamed != name and renamed in theirs):
            renamed = f"table.{renamed}"
        return renamed

    return list(map(apart, theirs))
