"""Each step's charts. All have `outcome`, `main_chart` and `learned`, which take a `StepRun`."""

from importlib import import_module
from types import ModuleType

from preplab.steps.registry import STEPS


def charts_of(name: str) -> ModuleType:
    return import_module(f"{__package__}.{STEPS[name].name}")
