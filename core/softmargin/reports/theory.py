"""What the theory of AdaBoost promises about training margins (Rätsch, Onoda and Müller, 2001)."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from softmargin.arrays import Floats
from softmargin.boosting.boosters import LARGEST_STEP

if TYPE_CHECKING:
    from softmargin.model.model import Model


@dataclass(frozen=True)
class Bound:
    """For ±1 hypotheses whose weighted errors ε all lie strictly between 0 and φ."""

    errors: Floats
    phi: float

    def shares(self, margins: Floats) -> Floats:
        """The largest share of training rows that can lie at or below each margin θ. With Φ = φ/(1−φ):

        Π_t (Φ^((1+θ)/2) + Φ^(−(1−θ)/2)) · √(ε_t^(1−θ) (1−ε_t)^(1+θ))
        """
        log_odds = _log_odds(self.phi)
        above, below = (1 + margins) / 2, (1 - margins) / 2
        log_product = (
            len(self.errors) * np.logaddexp(above * log_odds, -below * log_odds)
            + below * np.log(self.errors).sum()
            + above * np.log1p(-self.errors).sum()
        )
        return np.exp(np.minimum(log_product, 0.0))

    @property
    def limit_margin(self) -> float:
        """The least that the smallest margin tends to, if no later hypothesis is worse than the worst yet."""
        worst = self.errors.max()
        u, v = np.log(self.phi / worst), np.log((1 - self.phi) / (1 - worst))
        return float((u + v) / (u - v))


def margin_bound(model: "Model", rounds: int | None = None) -> Bound | None:
    """The bound on the model's training margins after so many rounds, or None where it does not apply."""
    summary = model.summary
    params = summary.params
    is_plain = summary.algorithm == "adaboost" and params.get("learning_rate") == 1
    if not is_plain or params.get("output") != "sign" or len(model.classes) != 2:
        return None
    phi = params.get("phi")
    errors = np.array([entry.weighted_error for entry in model.history.rounds[:rounds]])
    if not isinstance(phi, float) or not len(errors) or not 0 < errors.min() <= errors.max() < phi < 1:
        return None
    # The proof needs every step to be the exact one, and a nearly perfect hypothesis has its step cut.
    longest_step = _log_odds(phi) - _log_odds(errors.min())
    return Bound(errors, phi) if longest_step <= LARGEST_STEP else None


def _log_odds(share: float) -> float:
    return math.log(share / (1 - share))
