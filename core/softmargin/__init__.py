"""Classifiers for tables whose labels are partly wrong.

`Classifier` trains and predicts in this process, and `load` reads a saved one. `Client` uses a running
service. Errors are in `softmargin.errors`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from softmargin import errors

if TYPE_CHECKING:
    from softmargin.client.client import Client
    from softmargin.estimator.classifier import Classifier, load

__all__ = ["Classifier", "Client", "errors", "load"]

# Imported on first use, so that the command line and the API do not wait for scikit-learn or numba.
_MODULES = {"Classifier": "estimator.classifier", "Client": "client.client", "load": "estimator.classifier"}

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'softmargin' has no attribute {name!r}")
        return getattr(import_module(f"softmargin.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
