import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from softmargin.errors import ConflictError, NotFoundError
from softmargin.model.file import load_model
from softmargin.tables.cells import quote
from store.chunks import CHUNK_BYTES
from store.claims import claim_job, fail_job, finish_job
from store.dataset_deletion import ERROR_DELETED, WARNINGS_DELETED, delete_dataset
from store.datasets import add_dataset, get_dataset, list_datasets, read_dataset
from store.jobs import get_job
from store.models import NewVersion, get_version, read_model
from tests.support.records import LONG, MODEL, SUMMARY, TABLE, at_once, count_rows, submit

OLD_FILE = Path(__file__).parents[1] / "formats/version_1/kept-1.safetensors"
AWKWARD_TEXT = ["a\0b", 'a"b', "größe, km", "\\u0000 \\", "\ud800", "'; --", "%"]


def test_a_table_of_several_chunks_comes_back_whole(database):
    data = random.Random(0).randbytes(2 * CHUNK_BYTES + 1)
    dataset = add_dataset(database, replace(TABLE, data=data))
    assert read_dataset(database, dataset.id) == data
    assert count_rows(database)["table_chunks"] == 3
    assert abs(dataset.created_at - datetime.now(UTC)) < timedelta(minutes=10)


def test_text_key_order_and_nan_survive(database):
    columns = [dict.fromkeys(AWKWARD_TEXT, float("nan"))]
    dataset = add_dataset(database, replace(TABLE, columns=columns, warnings=AWKWARD_TEXT))
    stored = get_dataset(database, dataset.id)
    assert (repr(stored.columns), stored.warnings) == (repr(columns), AWKWARD_TEXT)


def test_any_text_can_be_looked_up(database):
    for text in AWKWARD_TEXT:
        with pytest.raises(NotFoundError):
            get_dataset(database, text)
        assert submit(database, name=text).name == text


def test_pages_run_from_the_newest(database):
    ids = [add_dataset(database, TABLE).id for _ in range(5)][::-1]
    for limit, offset in [(2, 0), (2, 4), (2, 10**30), (10**30, 1)]:
        page = list_datasets(database, limit=limit, offset=offset)
        assert ([dataset.id for dataset in page.items], page.total) == (ids[offset : offset + limit], 5)


def test_a_table_can_be_deleted_once_its_jobs_have_ended(database):
    job = submit(database)
    with pytest.raises(ConflictError, match=job.id):
        delete_dataset(database, job.dataset)
    finish_job(database, claim_job(database, "worker/", LONG), MODEL, [])

    delete_dataset(database, job.dataset)

    assert count_rows(database).keys() == {"jobs", "names", "versions", "model_chunks", "report_chunks"}
    assert get_job(database, job.id).dataset is get_version(database, "churn", 1).dataset is None
    assert read_model(database, "churn", 1) == MODEL.file
    with pytest.raises(NotFoundError):
        submit(database, dataset=job.dataset)


def test_equal_tables_are_stored_once_until_the_last_is_deleted(database):
    first, *others = at_once(lambda: add_dataset(database, TABLE).id, times=4)
    assert count_rows(database) == {"datasets": 4, "tables": 1, "table_chunks": 1}
    for dataset in others:
        delete_dataset(database, dataset)
    assert read_dataset(database, first) == TABLE.data
    delete_dataset(database, first)
    assert count_rows(database) == {}


def test_a_deleted_tables_cells_leave_its_jobs_and_models(database):
    harmless = ["Column 'x' alone predicts the target's class.", "Very rare classes: 'yes'."]
    quoting = [f"Column 'x' holds {quote(cell)}." for cell in ("secret", "O'secret", "x' secret", "'secret")]
    warnings = [*quoting, *harmless]
    trained = submit(database, warnings=warnings)
    new = NewVersion(OLD_FILE.read_bytes(), SUMMARY | {"warnings": warnings})
    finish_job(database, claim_job(database, "worker/", LONG), new, warnings)
    failed = submit(database, dataset=trained.dataset)
    fail_job(database, claim_job(database, "worker/", LONG), "ValueError: secret", refused=False)
    other = submit(database, warnings=warnings)

    delete_dataset(database, trained.dataset)

    kept = [*harmless, WARNINGS_DELETED]
    assert (
        get_job(database, trained.id).warnings
        == get_version(database, "churn", 1).summary["warnings"]
        == kept
    )
    assert load_model(read_model(database, "churn", 1)).summary.warnings == kept
    assert get_job(database, failed.id).error == ERROR_DELETED
    assert get_job(database, other.id).warnings == warnings
