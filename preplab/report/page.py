"""One HTML file that tells the whole story and opens offline."""

from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup, escape
from plotly.offline import get_plotlyjs

from preplab.advice.evaluate import evaluate
from preplab.charts import data, scores
from preplab.charts.steps import charts_of
from preplab.engine import ledger
from preplab.engine.run import Run, StepRun
from preplab.export.script import script
from preplab.runtime.errors import PrepError
from preplab.runtime.progress import report
from preplab.runtime.words import CODE_SPAN, number
from preplab.steps.registry import STEPS

MOST_TABLE_ROWS = 5000


def _message(text: str) -> Markup:
    """One of our messages, whose only Markdown is code spans and bold."""
    pieces = CODE_SPAN.split(str(escape(text)))
    words = [piece.replace("**", "") for piece in pieces[::3]]
    spans = [f"<code>{piece}</code>" for piece in pieces[2::3]]
    return Markup("".join(word + span for word, span in zip(words, [*spans, ""], strict=True)))


def _table(table: pd.DataFrame) -> Markup:
    if table.empty:
        return Markup()
    shown = table.head(MOST_TABLE_ROWS).to_html(
        index=False, border=0, na_rep="", float_format=number
    )
    is_cut = len(table) > MOST_TABLE_ROWS
    more = f"<p>The first {MOST_TABLE_ROWS:,} of {len(table):,}.</p>" if is_cut else ""
    return Markup(f'<div class="scroll">{shown}</div>{more}')


def _chart(chart: go.Figure | None) -> Markup:
    if chart is None:
        return Markup()
    config = {"displaylogo": False, "showSendToCloud": False}
    chart.update_layout(template="plotly_white").update_yaxes(ticklabelstandoff=6)
    drawn = chart.to_html(
        config, full_html=False, include_plotlyjs=False, default_height=chart.layout.height
    )
    return Markup(f'{drawn}<p class="note">{escape(chart.layout.meta)}</p>')


def _settings(value: Any, path: str = "") -> list[tuple[str, Any]]:
    if not isinstance(value, dict):
        return [] if value in (None, []) else [(path, value)]
    return [
        pair for key, inner in value.items() for pair in _settings(inner, f"{path} {key}".strip())
    ]


def _scores(run: Run) -> dict[str, Any]:
    try:
        found = evaluate(run)
    except PrepError as error:
        return {"refusal": str(error)}
    return {"found": found, "chart": scores.recipe_chart(found)}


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
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("preplab.report", "."), autoescape=True
    )
    environment.filters |= {"message": _message, "table": _table, "chart": _chart}
    page = environment.get_template("report.html").render(
        run=run,
        columns=data.columns_table(run).drop(columns="Shape"),
        steps=steps,
        ledger=ledger,
        scores=scored,
        script=script(run),
        plotly=Markup(get_plotlyjs()),
    )
    path.write_text(page, encoding="utf-8")
