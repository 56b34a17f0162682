"""One HTML file that tells the whole story and opens offline."""

from pathlib import Path
from typing import Any

import pandas as pd

from preplab.advice import answers
from preplab.advice.evaluate import BASELINE, evaluate
from preplab.advice.reliance import reliance
from preplab.charts import data, scores
from preplab.charts.steps import charts_of
from preplab.engine import ledger
from preplab.engine.run import Run, StepRun
from preplab.export.script import script
from preplab.report.markup import write_page
from preplab.report.profile import overview
from preplab.runtime.errors import PrepError
from preplab.runtime.progress import report
from preplab.steps.registry import STEPS


def _settings(value: Any, path: str = "") -> list[tuple[str, Any]]:
    if not isinstance(value, dict):
        return [] if value in (None, []) else [(path, value)]
    return [
        pair for key, inner in value.items() for pair in _settings(inner, f"{path} {key}".strip())
    ]


def _scores(run: Run) -> dict[str, Any]:
    try:
        found = evaluate(run)
        columns = reliance(run, found.best)
    except PrepError as error:
        return {"refusal": str(error)}
    return {
        "found": found,
        "baseline": BASELINE,
        "answer": answers.did_it_help(found),
        "quality": answers.how_good(found),
        "chart": scores.differences_chart(found),
        "rare": found.rare and answers.rare_class(found.rare, found.best),
        "steps": answers.each_step(found),
        "steps_chart": scores.steps_chart(found),
        "columns": answers.leans_on(columns),
        "columns_basis": columns.basis,
        "columns_chart": scores.reliance_chart(columns),
        "worst": answers.worst_rows(found.mistakes[found.best]),
    }


def write_report(run: Run, path: Path) -> None:
    stage, settings = run.stage(), run.recipe.to_dict()
    samples = ledger.caveats(stage)
    scored = _scores(run)
    report("Writing the report")
    steps = [
        {
            "title": STEPS[name].title,
            "outcome": " ".join(
                [charts_of(name).outcome(StepRun(run, name)), *samples.get(name, [])]
            ),
            "settings": pd.DataFrame(
                _settings(settings[name]), columns=["Setting", "Value"]
            ).astype("str"),
            "chart": charts_of(name).main_chart(StepRun(run, name)),
            "learned": charts_of(name).learned(StepRun(run, name)),
        }
        for name, _ in run.recipe.active_steps()
    ]
    write_page(
        "report.html",
        path,
        run=run,
        columns=data.columns_table(run).drop(columns="Shape"),
        seen=overview(run),
        steps=steps,
        ledger=ledger,
        scores=scored,
        script=script(run),
    )
