"""Warning filters that threads cannot take from each other."""

from importlib import import_module


def keep_apart() -> None:
    """Call this as the process starts, outside any `catch_warnings`.

    scikit-learn empties and refills the filters for each of its tasks, so two threads would lose
    them for good. This is `-X context_aware_warnings`, which a running program has no way to pass.
    """
    vars(import_module("_py_warnings"))["_use_context"] = True
