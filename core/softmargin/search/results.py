"""What a task gives back, and how that travels between workers."""

from dataclasses import dataclass
from typing import Self, get_args

import numpy as np

from softmargin.arrays import Floats, Floats32
from softmargin.learners.base import arrays_under
from softmargin.learners.sample import Sample
from softmargin.model.file import dump_arrays, load_arrays
from softmargin.model.member import Member
from softmargin.model.summary import Ending

_ENDINGS = get_args(Ending)


@dataclass(frozen=True)
class Fitted:
    """A member, with what its fit learnt on the way."""

    member: Member
    influence: Floats
    errors: Floats  # the weighted error in each round, averaged over the classes still boosting
    ending: Ending

    def dump(self) -> bytes:
        member = {f"member.{name}": array for name, array in self.member.arrays().items()}
        ending = np.array([_ENDINGS.index(self.ending)])
        return dump_arrays({"influence": self.influence, "errors": self.errors, "ending": ending, **member})

    @classmethod
    def load(cls, data: bytes, sample: Sample) -> Self:
        arrays = load_arrays(data)
        member = Member.from_arrays(arrays_under("member", arrays), sample.levels, sample.classes)
        return cls(member, arrays["influence"], arrays["errors"], _ENDINGS[arrays["ending"][0]])


@dataclass(frozen=True)
class HeldOutVotes:
    """What candidates that were fitted to a fold's training rows say of its held-out rows."""

    votes: Floats32  # (candidates, rows, vote columns)
    costs: Floats  # rough microseconds for each candidate to score a row
    stopped_at: int  # the round at which boosting was stopped early, or 0
    was_late: bool  # whether that was for lack of time

    def dump(self) -> bytes:
        stop = np.array([self.stopped_at, self.was_late])
        return dump_arrays({"votes": self.votes, "costs": self.costs, "stop": stop})

    @classmethod
    def load(cls, data: bytes, sample: Sample) -> Self:
        arrays = load_arrays(data)
        return cls(arrays["votes"], arrays["costs"], int(arrays["stop"][0]), bool(arrays["stop"][1]))
