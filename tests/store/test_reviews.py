from itertools import count

import pytest

from softmargin.errors import NotFoundError
from softmargin.reviews.record import Review
from store.dataset_deletion import delete_dataset
from store.datasets import add_dataset
from store.jobs import cancel_job
from store.reviews import (
    JobReviews,
    Scope,
    delete_review,
    list_reviews,
    read_frozen_reviews,
    read_reviews,
    save_reviews,
)
from tests.support.records import TABLE, at_once, count_rows, submit


@pytest.fixture
def scope(database) -> Scope:
    return Scope("churn", add_dataset(database, TABLE).id, "churned")


def test_a_later_review_replaces_the_label_alone(database, scope):
    save_reviews(
        database, scope, [Review(2**40, False, True, 0.5), Review(1, "nul\0", 0), Review(2, None, 0)]
    )
    save_reviews(database, scope, [Review(2**40, None, False)])
    delete_review(database, scope, 2)
    assert read_reviews(database, scope) == [Review(1, "nul\0", 0), Review(2**40, None, True, 0.5)]
    assert [review.row for review in list_reviews(database, scope, limit=5).items] == [2**40, 1]
    assert read_reviews(database, Scope("churn", scope.dataset, "another target")) == []


def test_overlapping_batches_at_once_lose_nothing(database, scope):
    starts = count(0, 50)

    def save():
        start = next(starts)
        save_reviews(database, scope, [Review(row, "yes", "no") for row in range(start + 99, start - 1, -1)])

    assert at_once(save, 6) == [None] * 6
    assert [review.row for review in read_reviews(database, scope)] == list(range(350))


def test_reviews_go_with_their_dataset_and_a_frozen_copy_with_the_end_of_its_job(database, scope):
    followed = [Review(0, "yes", "no")]
    job = submit(database, dataset=scope.dataset, reviews=JobReviews(b"frozen", scope.target, followed))
    assert (read_frozen_reviews(database, job.id), read_reviews(database, scope)) == (b"frozen", followed)
    cancel_job(database, job.id)
    delete_dataset(database, scope.dataset)
    assert count_rows(database) == {"jobs": 1}
    with pytest.raises(NotFoundError):
        save_reviews(database, scope, followed)
