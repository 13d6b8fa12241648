import pytest

from softmargin.errors import ConflictError, NotFoundError
from store.aliases import delete_alias, set_alias
from store.catalog import Catalog
from store.models import (
    NewVersion,
    add_version,
    delete_version,
    get_version,
    list_models,
    list_versions,
    read_report,
)
from tests.support.records import MODEL, at_once, count_rows


def test_concurrent_versions_count_from_one(database):
    added = at_once(lambda: add_version(database, "churn", MODEL).version, times=20)
    assert sorted(added) == list(range(1, 21))


def test_a_delete_leaves_only_the_count_so_that_no_number_is_reused(database):
    add_version(database, "churn", MODEL)
    set_alias(database, "churn", "canary", 1)
    with pytest.raises(ConflictError, match="canary"):
        delete_version(database, "churn", 1)
    delete_alias(database, "churn", "canary")
    delete_version(database, "churn", 1)

    assert count_rows(database) == {"names": 1, "promotions": 2}
    assert list_models(database, limit=10).total == 0
    assert add_version(database, "churn", MODEL).version == 2


def test_what_is_missing_is_named(database):
    add_version(database, "churn", NewVersion(b"imported", MODEL.summary))
    for call, error, message in [
        (lambda: get_version(database, "other", 1), NotFoundError, "no model 'other'"),
        (lambda: list_versions(database, "other", limit=1), NotFoundError, "no model 'other'"),
        (lambda: set_alias(database, "churn", "canary", 10**30), NotFoundError, "no version 1000"),
        (lambda: delete_alias(database, "churn", "canary"), NotFoundError, "no alias 'canary'"),
        (lambda: read_report(database, "churn", 1), ConflictError, "imported"),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_names_are_listed_with_their_latest_version_and_aliases(database):
    for name in ["b", "a", "B", "a", "a"]:
        add_version(database, name, MODEL)
    set_alias(database, "a", "production", 2)
    page = list_models(database, limit=2)
    listed = [(item.name, item.versions, item.latest.version, item.aliases) for item in page.items]
    assert (listed, page.total) == ([("B", 1, 1, {}), ("a", 3, 3, {"production": 2})], 3)
    assert [item.version for item in list_versions(database, "a", limit=2).items] == [3, 2]


def test_a_catalog_follows_every_change(database):
    catalog = Catalog(database)
    add_version(database, "other", MODEL)
    for change, meant_by_name in [
        (lambda: add_version(database, "churn", MODEL), 1),
        (lambda: add_version(database, "churn", MODEL), 2),
        (lambda: set_alias(database, "churn", "production", 1), 1),
        (lambda: add_version(database, "churn", MODEL), 1),
        (lambda: delete_alias(database, "churn", "production"), 3),
        (lambda: delete_version(database, "churn", 3), 2),
        (lambda: set_alias(database, "churn", "canary", 1), 2),
    ]:
        change()
        assert (catalog.refresh(), catalog.refresh()) == (True, False)
        assert catalog.resolve("churn") == meant_by_name
    assert catalog.resolve("churn", "canary") == catalog.resolve("churn", 1) == catalog.resolve("other") == 1

    delete_version(database, "other", 1)
    catalog.refresh()
    for reference in [("other",), ("churn", 3), ("churn", "production")]:
        with pytest.raises(NotFoundError):
            catalog.resolve(*reference)
