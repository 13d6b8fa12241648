"""Whether a tensor with no column names is safe to send to a name, whose version can change under it."""

from app.state.queries import Queries
from app.wire.references import parse_reference
from softmargin.errors import InvalidInputError
from store.catalog import Entry
from store.database import Database
from store.models import list_versions


class FeatureOrders:
    def __init__(self, queries: Queries) -> None:
        self._queries = queries
        self._known: dict[str, tuple[set[int], bool]] = {}  # the versions looked at, and whether they agree

    async def check_shared(self, reference: str) -> None:
        """It asks the database only when the name has gained or lost a version."""
        name, version = parse_reference(reference)
        versions = self._queries.catalog.entries.get(name, Entry()).versions
        if len(versions) < 2:
            return
        if name not in self._known or self._known[name][0] != versions:
            self._known[name] = versions, await self._queries.call(_versions_agree, name, len(versions))
        if not self._known[name][1]:
            raise InvalidInputError(
                f"The versions of {name!r} differ in their features, so a bare tensor is ambiguous. "
                f"Ask for /v2/models/{name}/versions/{version}/infer, or send an input for each feature."
            )


def _versions_agree(database: Database, name: str, count: int) -> bool:
    """In their features' names, types and order. The listed categories change with each table."""
    versions = list_versions(database, name, limit=2 * count).items  # room for any added meanwhile
    first, *others = (
        [(feature["name"], feature["type"]) for feature in version.summary["features"]]
        for version in versions
    )
    return all(other == first for other in others)
