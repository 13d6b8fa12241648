"""The one table of learners. A new one is a module with a `Kind`, and a line here."""

from softmargin.learners.gaussian.rbf import RBF
from softmargin.learners.gaussian.svm import SVM
from softmargin.learners.kind import BoostedKind, DirectKind, Kind
from softmargin.learners.least_squares.learner import KERNEL
from softmargin.learners.linear.learner import LINEAR
from softmargin.learners.trees.kind import TREE

_KINDS: list[Kind] = [
    LINEAR,
    KERNEL,
    TREE,
    RBF,
    SVM,
]

LEARNERS = {kind.name: kind for kind in _KINDS}
BOOSTED = {kind.name: kind for kind in _KINDS if isinstance(kind, BoostedKind)}
DIRECT = {kind.name: kind for kind in _KINDS if isinstance(kind, DirectKind)}
