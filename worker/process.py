"""What one process of a worker's pool has to work with."""

from dataclasses import dataclass

from softmargin.reviews.freezing import FrozenReviews
from softmargin.reviews.retrainer import AnyTrainer, trainer_for
from softmargin.tables.storage import load_table
from softmargin.training.request import TrainRequest
from store.claims import Capacity
from store.database import Database
from store.datasets import read_dataset
from store.reviews import read_frozen_reviews
from worker.broker import Broker
from worker.lease import through_outage
from worker.settings import Settings


@dataclass(frozen=True)
class Process:
    id: str
    capacity: Capacity | None
    settings: Settings
    threads: int
    database: Database
    broker: Broker

    @property
    def lease_seconds(self) -> float:
        return self.settings.lease_seconds

    def load_trainer(self, job: str, dataset: str, request: dict) -> AnyTrainer:
        table = load_table(through_outage(lambda: read_dataset(self.database, dataset)))
        frozen = through_outage(lambda: read_frozen_reviews(self.database, job))
        reviews = FrozenReviews.load(frozen) if frozen else None
        return trainer_for(
            table, TrainRequest.model_validate(request), self.settings.limits, self.threads, reviews
        )
