"""What became of every column and every row."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline

from preplab.engine import STAGES, Run, Stage
from preplab.fitting import Fitted
from preplab.words import count, plain, quote


@dataclass
class Fate:
    """One source column: what was done to it, and the output columns that it feeds."""

    column: str
    role: str
    outputs: list[str]
    steps: list[str] = field(default_factory=list)
    dropped: dict[str, str] = field(default_factory=dict)

    def follow(self, step: Fitted) -> None:
        if any(name in step.made for name in self.outputs):
            self.steps.append(step.part.name)
        self.dropped |= {name: step.dropped[name] for name in self.outputs if name in step.dropped}
        lists = {id(made): made for made in (step.made.get(name, [name]) for name in self.outputs)}
        if len(lists) == 1:  # After PCA all columns share one long list, which needs no copy.
            (only,) = lists.values()
            self.outputs = only if not step.dropped else [n for n in only if n not in step.dropped]
        else:
            self.outputs = [n for made in lists.values() for n in made if n not in step.dropped]

    @property
    def reason(self) -> str:
        if self.role == "drop":
            return "Dropped: its role is drop."
        return " ".join(
            f"Dropped{'' if name == self.column else ' ' + quote(name)}: {why}."
            for name, why in self.dropped.items()
        )


def column_fates(run: Run, stage: Stage) -> list[Fate]:
    fates = []
    for name, role in run.roles.by_column.items():
        fate = Fate(name, "target" if name == run.roles.target else role, [name])
        if fate.role == "feature":
            for step in stage.steps:
                fate.follow(step)
        elif fate.role == "drop":
            fate.outputs = []
        fates.append(fate)
    names = list(stage.features)
    renamed = dict(zip(names, run.model(stage).feature_names(names), strict=True))
    if list(renamed.values()) != names:
        for fate in fates:
            if fate.role == "feature":
                fate.outputs = [renamed[name] for name in fate.outputs]
    return fates


def span(names: list[str]) -> str:
    """Output names in short: all of a few, or the first and last of many."""
    if len(names) <= 4:
        return ", ".join(names)
    return f"{names[0]} … {names[-1]} ({count(len(names), 'column')})"


def column_ledger(run: Run) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Column": fate.column,
            "Role": fate.role,
            "Became": span(fate.outputs) or plain(fate.reason),
            "Steps": " → ".join(fate.steps),
            "Drops": plain(fate.reason),
        }
        for fate in column_fates(run, run.stage())
    )


def row_ledger(run: Run) -> pd.DataFrame:
    rows = run.stage().rows
    counts = {"In the training data": len(rows.train), "In the test data": len(rows.test)}
    counts |= {f"Removed: {reason}": len(index) for reason, index in rows.removed.items()}
    counts["All rows of the table"] = len(run.table.frame)
    return pd.DataFrame({"What": list(counts), "Rows": list(counts.values())})


def removed_rows(run: Run) -> pd.DataFrame:
    """Every row that is in no output, numbered from 1 below the header."""
    pieces = [pd.Series(reason, index + 1) for reason, index in run.stage().rows.removed.items()]
    reasons = pd.concat(pieces).sort_index() if pieces else pd.Series(dtype="str")
    return reasons.rename_axis("Row").reset_index(name="Reason")


def summary(run: Run, stage: Stage) -> dict[str, Any]:
    """The contents of `summary.json`."""
    rows, labels = stage.rows, run.model(stage).labels
    return {
        "source": {
            "rows": len(run.table.frame),
            "columns": len(run.table.columns),
            "notes": [note.text for note in run.table.notes],
        },
        "stages": [
            {"stage": name, "rows": shape[0], "columns": shape[1]}
            for name in STAGES
            if (shape := stage.shapes.get(name))
        ],
        "rows": {
            "source": len(run.table.frame),
            "train": len(rows.train),
            "test": len(rows.test),
            "removed": [
                {"reason": reason, "count": len(index), "rows": (index + 1).tolist()}
                for reason, index in rows.removed.items()
            ],
        },
        "columns": [
            {
                "name": fate.column,
                "role": fate.role,
                "steps": fate.steps,
                "outputs": fate.outputs if len(fate.outputs) <= 200 else [span(fate.outputs)],
                "dropped": {name: plain(why) for name, why in fate.dropped.items()}
                or ({fate.column: "its role is drop"} if fate.role == "drop" else {}),
            }
            for fate in column_fates(run, stage)
        ],
        "target_labels": labels
        and {str(label).removesuffix(".0"): c for label, c in labels.items()},
        "samples": caveats(stage),
    }


def caveats(stage: Stage) -> dict[str, list[str]]:
    """For each step, which of its estimators learned from a sample."""
    learners = [(step.stage, route[0], step.rows) for step in stage.steps for route in step.routes]
    if stage.verdict and isinstance(detector := stage.verdict.scores.detector, Pipeline):
        learners.append(("outliers", detector[-1], stage.shapes["data"][0]))
    found = defaultdict(list)
    for name, estimator, rows in learners:
        if (sample := getattr(estimator, "sample", rows)) < rows:
            kind = type(getattr(estimator, "imputer", estimator)).__name__
            found[name].append(
                f"{kind} learns from a seeded sample of {sample:,} of the {rows:,} training rows."
            )
    return found
