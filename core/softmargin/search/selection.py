"""Which candidates become the model: the best of those that a request names, or `auto`'s blend."""

from typing import Any, Protocol

from softmargin.learners.registry import BOOSTED
from softmargin.model.summary import Candidate
from softmargin.search import auto
from softmargin.search.choice import Choice, best_blend, best_trial, choose, reweigh
from softmargin.search.folds import default_folds
from softmargin.search.parameters import C_LADDER, expand
from softmargin.search.racing import race
from softmargin.search.schedule import LAST_HEAT, REFINING, SEARCHING, SECOND_HEAT, Schedule
from softmargin.search.search import Search
from softmargin.search.text_probe import rests_on_text

Selection = tuple[list[Candidate], Choice | None]

_TREES_IN_NO_RUSH = 12  # candidates; a time limit that allows fewer gets two folds


class Method(Protocol):
    """The fields of a request that say how to train."""

    @property
    def algorithm(self) -> str: ...

    learner: Any
    params: dict[str, Any]
    folds: int | None
    time_limit: float | None


def select(method: Method, schedule: Schedule) -> Selection:
    sample = schedule.runner.sample
    is_rushed = schedule.clock.time_limit < _TREES_IN_NO_RUSH * auto.seconds_for_trees(sample)
    folds = method.folds or (2 if is_rushed else default_folds(len(sample)))
    if method.algorithm != "auto":
        return _choose_one(method, schedule, folds)

    is_large = len(sample) > auto.ROWS_WORTH_POLISHING
    if method.learner is None and not method.params and rests_on_text(sample):
        candidates = auto.text_candidates(sample, schedule.clock.time_limit)
    elif is_large and len(sample.levels) and method.learner in (None, "tree") and not method.params:
        candidates = race(schedule, folds, method.learner)
    else:
        candidates = auto.candidates(sample, method.learner, method.params, schedule.clock.time_limit)
    choice = choose(Search(schedule, folds).try_out(candidates, may_skip=True), best_blend)
    chosen = [trial.candidate for trial in choice.chosen]
    is_wide = not is_large and sample.matrix.size > auto.CELLS_WORTH_POLISHING
    if method.params or method.time_limit or is_wide:
        return chosen, choice
    if sample.labellers is not None and sample.soft_labels is None:
        schedule.labeller_weights = choice.diagnosis.noise.labeller_weights(sample.labellers)
    finer = auto.FINER_FOLDS if method.folds is None and not is_large else folds
    if finer != folds or schedule.labeller_weights:
        choice = reweigh(choice, Search(schedule, finer).try_out(chosen, REFINING))
    return auto.in_shorter_steps(choice.chosen, sample), choice


def _choose_one(method: Method, schedule: Schedule, folds: int) -> Selection:
    sample, learner = schedule.runner.sample, method.learner or "tree"
    candidates = expand(method.algorithm, learner, method.params, sample)
    if method.folds == 0:
        return candidates, None
    search = Search(schedule, folds)
    if method.algorithm != "adaboost_reg" or "c" in method.params or len(candidates) != len(C_LADDER):
        search.try_out(candidates, may_skip=True)
    elif len(sample) < BOOSTED[learner].rows_to_race:
        search.climb(candidates, SEARCHING, REFINING)
    else:
        heat = Search(schedule, folds, len(sample)).climb(candidates, SECOND_HEAT, LAST_HEAT)
        winner = min(heat.trials, key=lambda trial: trial.log_loss).candidate
        search.try_out([rung for rung in candidates if rung.params["c"] == winner.params["c"]])
    choice = choose(search, best_trial)
    return [trial.candidate for trial in choice.chosen], choice
