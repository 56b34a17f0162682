"""The exported notebook: the script's code as a lesson."""

import json
from collections.abc import Callable
from typing import Any

from preplab.engine.run import START, Run
from preplab.export.sections import RecipeCode
from preplab.runtime.words import count, quote
from preplab.steps.base import Step

FORMAT = {"nbformat": 4, "nbformat_minor": 5}
MODELS = {
    "regression": ("RidgeCV", "RidgeCV(alphas=np.logspace(-3, 4, 15))", "r2", "ridge regression"),
    "classification": (
        "LogisticRegression",
        "LogisticRegression(max_iter=1000)",
        "balanced_accuracy",
        "logistic regression",
    ),
}
SCORES = {
    "r2": "R² is 1 for a perfect model, and 0 for always guessing the mean.",
    "balanced_accuracy": "Balanced accuracy is each class's share of right answers, averaged.",
}


class _Lesson:
    def __init__(self, run: Run, chart: Callable[[Step], str]) -> None:
        self.run, self.chart = run, chart
        self.code, self.load, self.preprocessor = RecipeCode.begun(run)
        self.cells: list[dict[str, Any]] = []

    def _add(self, kind: str, source: str, **fields: Any) -> None:
        cell = {"cell_type": kind, "id": f"cell-{len(self.cells)}", "metadata": {}}
        self.cells.append(cell | fields | {"source": source.splitlines(keepends=True)})

    def say(self, title: str, text: str) -> None:
        self._add("markdown", f"{title}\n\n{text}")

    def do(self, *blocks: str) -> None:
        self._add("code", self.code.printer.complete(*blocks), execution_count=None, outputs=[])

    def read(self) -> None:
        run, table = self.run, self.run.table
        self.say(
            f"# Preparing {quote(run.source.name)} for modelling",
            "This notebook goes from the file to data that a model can use, one step at a time. "
            "Run it in the folder that holds the file. It needs pandas, scikit-learn and plotly.",
        )
        target = f" The column to predict is {quote(run.roles.target)}." if run.roles.target else ""
        notes = "".join(f"\n- {note.text}" for note in table.notes[:10])
        for each in table.derivations:
            notes += f"\n- {quote(each.name)} is new: {quote(each.formula, 200)}."
        size = f"{count(len(table.frame), 'row')} and {count(len(table.columns), 'column')}"
        self.say("## Read the file", f"The table has {size}.{target}\n{notes}".strip())
        self.do(*self.load, f"path = {run.source.name!r}\nload(path).head()")

    def split(self) -> None:
        split, rows = self.run.recipe.split, self.code.stage.rows
        text = "No rows are held out, so all of them are training rows."
        if split:
            text = (
                f"{count(len(rows.test), 'row')} are held out, {split.title.lower()}. Nothing "
                "below is learned from them, so they show how a model does on unseen rows."
            )
        later = {removal.reason for _, removal in self.code.stage.removals}
        for reason, gone in rows.removed.items():
            if reason not in later:
                text += f" Set aside: {count(len(gone), 'row')} ({reason})."
        self.say("## Hold out test rows" if split else "## Choose the rows", text)
        first = self.code.section(START)
        lines = [*self.code.splitting(), "", *first.definitions, *first.use]
        self.do("\n".join([*lines, "features.head()" if first.use else "train.head()"]))

    def step(self, name: str, step: Step) -> None:
        section = self.code.section(name)
        self.say(f"## {section.title}", section.prose)
        if section.use:
            self.do(*section.definitions, "\n".join(["before = features", *section.use]))
            self.do(self.chart(step))

    def finish(self) -> None:
        self.say(
            "## All steps as one Pipeline",
            "The same steps again, grouped by column. Fitted as one, they treat test rows and any "
            "later rows exactly as they did the training rows.",
        )
        fitting, parts = self.code.fitting()
        finished = [f"{name} = {part}" for name, part in parts.items()]
        is_folded = self.run.roles.target and not self.run.recipe.split
        rows = ["training_rows = train"] if is_folded else []
        self.do(self.preprocessor, "\n".join([*rows, *fitting, *finished, "train.head()"]))

    def score(self) -> None:
        assert self.run.roles.task is not None
        kind, model, metric, title = MODELS[self.run.roles.task]
        imports = f"from sklearn.linear_model import {kind}"
        if self.run.recipe.split:
            where, aside = (
                "on the test rows",
                "KEPT + [TARGET]" if self.run.roles.kept else "TARGET",
            )
            lines = [
                f"{imports}\nfrom sklearn.metrics import get_scorer\n",
                f"model = {model}.fit(train.drop(columns={aside}), train[TARGET])",
                f"get_scorer({metric!r})(model, test.drop(columns={aside}), test[TARGET])",
            ]
        else:
            where = "by cross-validation, with the steps refitted in each fold"
            lines = [
                f"{imports}\nfrom sklearn.model_selection import KFold, cross_val_score\n",
                f"model = make_pipeline(build_preprocessor(), {model})",
                f"folds = KFold(5, shuffle=True, random_state={self.run.recipe.seed})",
                "y = training_rows[TARGET]",
                f"cross_val_score(model, training_rows, y, cv=folds, scoring={metric!r}).mean()",
            ]
        self.say("## Train and score a model", f"A {title}, scored {where}. {SCORES[metric]}")
        self.do("\n".join(lines))


def notebook(run: Run, chart: Callable[[Step], str], obstacle: str) -> str:
    """`chart` gives the code that draws a step's effect. `obstacle` says why no model can run."""
    lesson = _Lesson(run, chart)
    lesson.read()
    lesson.split()
    for name, step in run.recipe.active_steps():
        lesson.step(name, step)
    lesson.finish()
    if run.roles.target and obstacle:
        lesson.say("## Before a model can be trained", obstacle)
    elif run.roles.target:
        lesson.score()
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    content = {"cells": lesson.cells, "metadata": {"kernelspec": kernel}}
    return json.dumps(content | FORMAT, indent=1, ensure_ascii=False) + "\n"
