"""A member with what its fit learnt on the way, in a form that can pass between workers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import NDArray

from softmargin.arrays import Floats, Ints
from softmargin.model.member import Member, arrays_under
from softmargin.model.summary import Ending

_ENDINGS = get_args(Ending)


@dataclass(frozen=True)
class Fitted:
    member: Member
    influence: Floats
    errors: Floats  # the weighted error in each round, averaged over the classes still boosting
    ending: Ending

    def arrays(self) -> dict[str, NDArray[Any]]:
        own = {
            "influence": self.influence,
            "errors": self.errors,
            "ending": np.array([_ENDINGS.index(self.ending)]),
        }
        return own | {f"member.{name}": array for name, array in self.member.arrays().items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], levels: Ints, classes: int) -> Self:
        member = Member.from_arrays(arrays_under("member", arrays), levels, classes)
        return cls(member, arrays["influence"], arrays["errors"], _ENDINGS[arrays["ending"][0]])
