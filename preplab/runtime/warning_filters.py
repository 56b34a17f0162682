"""Warning filters that threads cannot take from each other."""

import _warnings
import warnings
from importlib import import_module


def keep_apart() -> None:
    """Turn on `-X context_aware_warnings`, which a running program has no way to pass.

    scikit-learn empties and refills the filters for each of its tasks, so two threads would lose
    them for good. Inside a caller's `catch_warnings` nothing changes, or that could not be left.
    """
    if warnings.filters is _warnings.filters:
        vars(import_module("_py_warnings"))["_use_context"] = True
