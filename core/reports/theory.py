"""What the theory of AdaBoost promises about training margins (Rätsch, Onoda and Müller, 2001)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from core.arrays import Floats

if TYPE_CHECKING:
    from core.model.model import Model


@dataclass(frozen=True)
class Bound:
    """For ±1 hypotheses whose weighted errors ε all lie strictly between 0 and φ."""

    errors: Floats
    phi: float

    def shares(self, margins: Floats) -> Floats:
        """The largest share of training rows that can lie at or below each margin θ. With Φ = φ/(1−φ):

        Π_t (Φ^((1+θ)/2) + Φ^(−(1−θ)/2)) · √(ε_t^(1−θ) (1−ε_t)^(1+θ))
        """
        log_odds = np.log(self.phi / (1 - self.phi))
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
    params = model.summary["params"]
    if model.summary["algorithm"] != "adaboost" or params["output"] != "sign" or len(model.classes) != 2:
        return None
    errors = np.array([entry["weighted_error"] for entry in model.history["rounds"][:rounds]])
    if not len(errors) or errors.min() <= 0 or errors.max() >= params["phi"]:
        return None
    return Bound(errors, params["phi"])
