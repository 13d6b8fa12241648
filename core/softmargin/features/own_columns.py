"""The columns that our files of suspects and of rows to review add. Most of them give the label away."""

from softmargin.errors import InvalidInputError
from softmargin.features.roles import Roles
from softmargin.tables.cells import quote
from softmargin.tables.table import Table

_IN_BOTH = ("row", "line", "label", "suggested", "score")
_IN_SUSPECTS, _IN_QUEUE = ("margin", "influence"), ("reason", "reviewed_label", "drop")
_FEWEST_FOUND = 4  # people delete some of them, and their own tables have a `label` and a `score` too


def find_own_columns(table: Table, roles: Roles) -> list[str]:
    """Those to leave out. `roles` are resolved, and naming a column in `keep` says that it is the user's."""
    answers, suggested = table.find("reviewed_label"), table.find("suggested")
    found = [name for name in map(table.find, _IN_BOTH + (_IN_QUEUE if answers else _IN_SUSPECTS)) if name]
    if not suggested or suggested in roles.keep or len(found) < _FEWEST_FOUND:
        found = [answers] if answers else []
    elif roles.target in found:
        raise InvalidInputError(
            f"This is a file of suspects, or of rows to review, and {quote(roles.target)} is a column that "
            "softmargin added. To learn from a review, send the file as reviews and retrain. To train on the "
            "file, make the table's own column of labels the target. If all the columns are yours, list "
            f"{quote(suggested)} in `keep`."
        )
    return [name for name in found if name != roles.target and name not in roles.keep]
