"""What became of every column and every row."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from preplab.engine.run import Run
from preplab.engine.stage import Stage
from preplab.formula.writing import names_in
from preplab.reading.layout_notes import layout_notes
from preplab.reading.options import ROLE_TITLES, Note
from preplab.reading.table import column_notes
from preplab.runtime.words import count, plain, quote
from preplab.steps.derive import needed_for
from preplab.steps.operations import FittedOperation
from preplab.steps.routes import steps_of


@dataclass
class ColumnHistory:
    """One source column: what was done to it, and the output columns that it feeds."""

    column: str
    role: str
    outputs: list[str]
    steps: list[str] = field(default_factory=list)
    dropped: dict[str, str] = field(default_factory=dict)

    def follow(self, operation: FittedOperation) -> None:
        touched = [name for name in self.outputs if name in operation.made]
        if not touched:
            return
        dropped = {name: operation.dropped[name] for name in touched if name in operation.dropped}
        if any(name in operation.changed for name in touched):
            self.steps.append(operation.name)
        self.dropped |= dropped
        lists = {id(made): made for made in (operation.made.get(n, [n]) for n in self.outputs)}
        if len(lists) == 1:  # After PCA all columns share one long list, which needs no copy.
            (self.outputs,) = lists.values()
        else:
            self.outputs = [name for made in lists.values() for name in made]

    @property
    def reason(self) -> str:
        if self.role == "drop":
            return "Dropped: its role is drop."
        return " ".join(
            f"Dropped{'' if name == self.column else ' ' + quote(name)}: {why}."
            for name, why in self.dropped.items()
        )


def column_histories(run: Run, stage: Stage) -> list[ColumnHistory]:
    histories = []
    for name, role in run.roles.by_column.items():
        history = ColumnHistory(name, "target" if name == run.roles.target else role, [name])
        history.steps += ["derive"] if name not in run.table.as_read.columns else []
        if history.role == "feature":
            for operation in stage.operations:
                history.follow(operation)
        elif history.role == "drop":
            history.outputs = []
        histories.append(history)
    return histories


def dropped_by_steps(run: Run, stage: Stage) -> list[str]:
    """The features of which nothing is left at a stage."""
    if not any(operation.dropped for operation in stage.operations):
        return []
    histories = column_histories(run, stage)
    return [each.column for each in histories if each.role == "feature" and not each.outputs]


def columns_in_use(run: Run) -> set[str]:
    """Those that have a role other than drop, or that a formula or the split reads."""
    names = [*run.roles.features, *run.roles.carried]
    names += [name for rule in run.recipe.filter for name in names_in(rule.drop)]
    names += [each.column for each in run.recipe.split.mentions()] if run.recipe.split else []
    return needed_for(names, run.table.derivations)


def reading_notes(run: Run) -> list[Note]:
    """How the file was read. A guess about a column that is not in use is no longer a doubt."""
    used, columns = columns_in_use(run), run.table.columns.values()
    unused = column_notes(each for each in columns if each.name not in used)
    return [
        *layout_notes(run.table.layout),
        *column_notes(each for each in columns if each.name in used),
        *(replace(note, doubt=False) for note in unused),
    ]


def span(names: list[str]) -> str:
    """Output names in short: all of a few, or the first and last of many."""
    if len(names) <= 2 or (len(names) <= 4 and sum(map(len, names)) <= 60):
        return ", ".join(names)
    return f"{names[0]} … {names[-1]} ({count(len(names), 'column')})"


def column_ledger(run: Run) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Column": history.column,
            "Role": ROLE_TITLES[history.role],
            "Steps": " → ".join(history.steps),
            "Became": span(history.outputs) or "nothing",
            "Drops": plain(history.reason),
        }
        for history in column_histories(run, run.stage())
    )


def row_ledger(run: Run) -> pd.DataFrame:
    rows = run.stage().rows
    counts = {"In the training data": len(rows.train), "In the test data": len(rows.test)}
    counts |= {f"Removed: {plain(reason)}": len(index) for reason, index in rows.removed.items()}
    counts["All rows of the table"] = len(run.table.frame)
    return pd.DataFrame({"What": list(counts), "Rows": list(counts.values())})


def removed_rows(run: Run) -> pd.DataFrame:
    """Every row that is in no output, numbered from 1 below the header."""
    pieces = [
        pd.Series(plain(reason), index + 1) for reason, index in run.stage().rows.removed.items()
    ]
    reasons = pd.concat(pieces).sort_index() if pieces else pd.Series(dtype="str")
    return reasons.rename_axis("Row").reset_index(name="Reason")


def summary(run: Run, stage: Stage) -> dict[str, Any]:
    """The contents of `summary.json`."""
    rows, labels = stage.rows, run.fitted_recipe(stage).labels
    return {
        "source": {
            "rows": len(run.table.frame),
            "columns": len(run.table.as_read.columns),
            "notes": [note.text for note in run.table.notes],
        },
        "stages": [
            {"stage": name, "rows": shape[0], "columns": shape[1]} for name, shape in stage.shapes
        ],
        "rows": {
            "source": len(run.table.frame),
            "train": len(rows.train),
            "test": len(rows.test),
            "removed": [
                {"reason": plain(reason), "count": len(index), "rows": (index + 1).tolist()}
                for reason, index in rows.removed.items()
            ],
        },
        "columns": [
            {
                "name": history.column,
                "role": history.role,
                "steps": history.steps,
                "outputs": history.outputs
                if len(history.outputs) <= 200
                else [span(history.outputs)],
                "dropped": {name: plain(why) for name, why in history.dropped.items()}
                or ({history.column: "its role is drop"} if history.role == "drop" else {}),
            }
            for history in column_histories(run, stage)
        ],
        "target_labels": labels
        and {str(label).removesuffix(".0"): c for label, c in labels.items()},
        "samples": caveats(stage),
    }


def caveats(stage: Stage) -> dict[str, list[str]]:
    """For each step, which of its estimators learned from a sample."""
    as_read = stage.shapes[0][1][0]
    learners = [(step, removal.learner, as_read) for step, removal in stage.removals]
    for operation in stage.operations:
        for route in operation.routes:
            inner = steps_of(getattr(route.estimator, "detector", route.estimator))
            learners += [(operation.step, each, operation.rows) for each in inner]
    found = defaultdict(list)
    for step, estimator, rows in learners:
        if (sample := getattr(estimator, "sample", rows)) < rows:
            kind = type(getattr(estimator, "imputer", estimator)).__name__
            found[step].append(
                f"{kind} learns from a seeded sample of {sample:,} of the {rows:,} training rows."
            )
    return found
