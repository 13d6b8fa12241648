"""What one process of a worker's pool has to work with."""

from dataclasses import dataclass

from softmargin.tables.storage import load_table
from softmargin.training.request import TrainRequest
from softmargin.training.trainer import Trainer
from store.claims import Capacity
from store.database import Database
from store.datasets import read_dataset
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

    def load_trainer(self, dataset: str, request: dict) -> Trainer:
        table = load_table(through_outage(lambda: read_dataset(self.database, dataset)))
        return Trainer(table, TrainRequest.model_validate(request), self.settings.limits, self.threads)
