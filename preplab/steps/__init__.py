"""One module a step: its settings, the estimators they build, and its checks."""
