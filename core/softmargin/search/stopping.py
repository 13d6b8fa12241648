"""Early stopping, for logistic boosting."""

import numpy as np

from softmargin.learners.kind import FitContext
from softmargin.learners.sample import Sample
from softmargin.model.summary import Candidate
from softmargin.search.boosted import boost_in_stages
from softmargin.search.results import HeldOutVotes

_STAGES = [round(12 * 2 ** (stage / 2)) for stage in range(20)]
_LEAST_GAIN = 0.0005  # of the loss, for the two fifths more rounds of a stage


def boost_while_it_pays(context: FitContext, candidate: Candidate, held_out: Sample) -> HeldOutVotes:
    """The votes after the last stage that lowered the loss on the held-out rows."""
    log_odds, chances = np.zeros((len(held_out), len(held_out.columns))), (held_out.targets() + 1) / 2
    best, lowest, done = None, np.inf, 0
    for [fitted] in boost_in_stages(context, [candidate], _STAGES):
        member = fitted.member
        member.hypotheses.add_votes(
            held_out.rows, member.weights * (member.rounds > done), member.columns, log_odds
        )
        done = len(fitted.errors)
        loss = held_out.sample_weight @ (np.logaddexp(0, log_odds) - chances * log_odds).sum(axis=1)
        if best is not None and loss > (1 - _LEAST_GAIN) * lowest:
            break
        votes = (log_odds / np.bincount(member.columns, member.weights))[None].astype(np.float32)
        cost, is_late = np.array([member.hypotheses.cost(member.weights)]), fitted.ending == "time_limit"
        best, lowest = HeldOutVotes(votes, cost, done, is_late), loss
    assert best is not None
    return best
