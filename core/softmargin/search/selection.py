"""Which candidates become the model: the best of those that a request names, or `auto`'s blend."""

from typing import Any, Protocol

from softmargin.model.summary import Candidate
from softmargin.noise.likelihood import Tick
from softmargin.search import auto
from softmargin.search.choice import Choice, best_blend, best_trial, choose, reweigh
from softmargin.search.folds import default_folds
from softmargin.search.parameters import C_LADDER, expand
from softmargin.search.search import Search
from softmargin.search.tasks import RunTasks, TaskRunner

Selection = tuple[list[Candidate], Choice | None]


class Method(Protocol):
    """The fields of a request that say how to train."""

    @property
    def algorithm(self) -> str: ...

    learner: Any
    params: dict[str, Any]
    folds: int | None
    time_limit: float | None


def select(
    method: Method, runner: TaskRunner, searching: RunTasks, refining: RunTasks, tick: Tick
) -> Selection:
    return (_blend if method.algorithm == "auto" else _choose_one)(method, runner, searching, refining, tick)


def _choose_one(
    method: Method, runner: TaskRunner, searching: RunTasks, refining: RunTasks, tick: Tick
) -> Selection:
    candidates = expand(method.algorithm, method.learner or "tree", method.params, runner.sample)
    if method.folds == 0:
        return candidates, None
    search = _new_search(method, runner, tick)
    if method.algorithm == "adaboost_reg" and "c" not in method.params and len(candidates) == len(C_LADDER):
        search.climb(candidates, searching, refining)
    else:
        search.try_out(candidates, searching)
    choice = choose(search, best_trial)
    return [trial.candidate for trial in choice.chosen], choice


def _blend(
    method: Method, runner: TaskRunner, searching: RunTasks, refining: RunTasks, tick: Tick
) -> Selection:
    candidates = auto.candidates(runner.sample, method.learner, method.params, method.time_limit)
    choice = choose(_new_search(method, runner, tick).try_out(candidates, searching), best_blend)
    chosen = [trial.candidate for trial in choice.chosen]
    if method.params or method.time_limit or len(runner.sample) > auto.ROWS_WORTH_POLISHING:
        return chosen, choice
    if method.folds is None:
        choice = reweigh(choice, Search(runner, auto.FINER_FOLDS, tick).try_out(chosen, refining))
    return auto.in_shorter_steps(choice.chosen), choice


def _new_search(method: Method, runner: TaskRunner, tick: Tick) -> Search:
    return Search(runner, method.folds or default_folds(len(runner.sample)), tick)
