"""What scaling did to the measures, and what other scalers would do."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from preplab.charts import figures
from preplab.engine import fast
from preplab.engine.run import Run
from preplab.portable.frames import sample_rows
from preplab.runtime.errors import PrepError
from preplab.runtime.words import count, number
from preplab.stats.profile import spreads, varied_first
from preplab.steps.scale import Scaler

BOXES = 12
COMPARED_ROWS = 20_000
LEARNED = {
    "mean_": "mean",
    "center_": "median",
    "data_min_": "min",
    "data_max_": "max",
    "max_abs_": "largest size",
    "lambdas_": "λ",
}


def measures(run: Run) -> list[str]:
    names = list(run.before("scale").features.head(0).select_dtypes("float64"))
    return varied_first(run, "select", names)


def outcome(run: Run) -> str:
    found = len(measures(run))
    if not found:
        return "No number columns reach this step. Dummies and text are not scaled."
    if not run.recipe.scale:
        return f"**{count(found, 'number column')}**, each in its own units."
    scaled = sum(len(step.made) for step in run.stage("scale").steps_of("scale"))
    return f"Scaled **{scaled:,}** of {count(found, 'number column')}. Dummies stay 0 and 1."


def _sides(run: Run) -> dict[str, str]:
    return {"Before": "select", "After": "scale"} if run.recipe.scale else {"Before": "select"}


def _outputs(run: Run, stage: str, name: str) -> list[str]:
    steps = run.stage(stage).steps_of("scale")
    return steps[0].made.get(name, [name]) if steps else [name]


def box_plots(run: Run, start: int = 0) -> list[go.Figure]:
    names, charts = measures(run)[start : start + BOXES], []
    for side, stage in _sides(run).items() if names else ():
        shown = [_outputs(run, stage, name)[0] for name in names]
        charts.append(figures.boxes(spreads(run, stage, shown), side))
    return charts


def main_chart(run: Run) -> go.Figure | None:
    charts = box_plots(run)
    note = figures.showing(BOXES, len(measures(run)), "measures")
    return charts[-1].update_layout(meta=f"After scaling. {note}") if charts else None


def histograms(run: Run, name: str) -> list[go.Figure]:
    charts = []
    for side, stage in _sides(run).items():
        outputs, table = _outputs(run, stage, name), run.stage(stage).features
        if len(outputs) == 1:
            skew = spreads(run, stage, outputs)[outputs[0]].skew
            charts.append(
                figures.histogram({side: table[outputs[0]]}, name, meta=f"Skew {skew:.2f}")
            )
        else:
            rows, note = figures.sampled(table[outputs], run.recipe.seed)
            x = run.before("scale").features[name][rows.index].sort_values()
            curves = [
                {"x": x, "y": rows[out][x.index], "mode": "lines", "line": {"color": figures.AFTER}}
                for out in outputs
            ]
            charts.append(figures.figure(curves, name, f"Its {len(outputs)} spline columns", note))
    return charts


def qq_plots(run: Run, name: str) -> list[go.Figure]:
    from statsmodels.graphics.gofplots import ProbPlot

    charts = []
    for side, stage in _sides(run).items():
        column = run.stage(stage).features[_outputs(run, stage, name)[0]]
        spread = spreads(run, stage, [column.name])[column.name]
        if not spread.count:
            continue
        rows, note = figures.sampled(column.dropna().to_frame(), run.recipe.seed)
        plot = ProbPlot(rows.iloc[:, 0].to_numpy())
        x, y = plot.theoretical_quantiles, plot.sample_quantiles
        places = np.unique(np.linspace(0, len(x) - 1, 400).astype(int))
        dots = {
            "x": x[places],
            "y": y[places],
            "mode": "markers",
            "marker": {"color": figures.colour(side), "size": 5},
        }
        line = {"x": x[[0, -1]], "y": spread.mean + spread.deviation * x[[0, -1]], "mode": "lines"}
        line["line"] = {"color": figures.NEUTRAL, "dash": "dash"}
        charts.append(
            figures.figure(
                [line, dots], "Normal quantile", column.name, f"Skew {spread.skew:.2f}. {note}"
            )
        )
    return charts


def side_by_side(run: Run, names: list[str]) -> go.Figure:
    """One column's histogram, or two columns' scatter, under every scaler, as one grid."""
    table = run.before("scale").features[names].dropna()
    if table.empty:
        raise PrepError("No training row has a value in every chosen column.")
    rows = sample_rows(table, COMPARED_ROWS, run.recipe.seed)
    scalers = [method.model_validate({}) for method in Scaler.__subclasses__() if not method.widens]
    scalers.sort(key=lambda method: method.method != "none")
    traces, layout = [], {}
    for place, method in enumerate(scalers, 1):
        estimator = method.estimator(run.given(rows))
        scaled = (
            rows
            if estimator is None
            else fast.fit_transform(estimator.set_output(transform="pandas"), rows)
        )
        side = "Before" if estimator is None else "After"
        if len(names) == 1:
            trace = figures.histogram({side: scaled.iloc[:, 0]}, "").data[0].to_plotly_json()
        else:
            trace = figures.points(
                sample_rows(scaled, 400, run.recipe.seed), figures.colour(side), size=3
            )
        traces.append(trace | {"xaxis": f"x{place}", "yaxis": f"y{place}"})
        layout[f"xaxis{place}"] = {
            "title": {"text": method.title, "standoff": 4},
            "nticks": 4,
            "zeroline": False,
        }
        layout[f"yaxis{place}"] = {"nticks": 4, "zeroline": False, "showticklabels": len(names) > 1}
    layout["xaxis"], layout["yaxis"] = layout.pop("xaxis1"), layout.pop("yaxis1")
    grid = {"rows": -(-len(scalers) // 4), "columns": 4, "pattern": "independent", "ygap": 0.42}
    fitted = f"Fitted on a seeded sample of {len(rows):,} rows. " * (len(rows) < len(table))
    note = fitted + "400 seeded rows are drawn." * (len(names) > 1 and len(rows) > 400)
    return figures.figure(traces, "", "", note, grid=grid, showlegend=False, **layout)


def learned(run: Run) -> pd.DataFrame:
    assert run.recipe.scale is not None
    rows = []
    for step in run.stage("scale").steps_of("scale"):
        for estimator, names, _ in step.routes:
            parts = [part for _, part in getattr(estimator, "steps", [("", estimator)])]
            facts = {
                label: getattr(p, key)
                for p in parts
                for key, label in LEARNED.items()
                if hasattr(p, key)
            }
            if len(parts) > 1 and "λ" in facts:
                del facts[
                    "mean"
                ]  # Of the values between the inner steps, so of no use to a reader.
            elif spread := {"mean": "deviation", "median": "IQR"}.get(next(iter(facts), "")):
                facts[spread] = parts[-1].scale_
            for place, name in enumerate(names):
                values = ", ".join(
                    f"{label} {number(found[place])}" for label, found in facts.items()
                )
                rows.append(
                    {
                        "Column": name,
                        "Method": run.recipe.scale.method_for(name).title,
                        "Learned": values or _shape(estimator, place),
                    }
                )
    return pd.DataFrame(rows)


def _shape(estimator: object, place: int) -> str:
    if (quantiles := getattr(estimator, "quantiles_", None)) is not None:
        return (
            f"{len(quantiles)} quantiles from {number(quantiles[0, place])} to "
            f"{number(quantiles[-1, place])}"
        )
    if splines := getattr(estimator, "bsplines_", None):
        spline = splines[place]
        return "knots at " + ", ".join(map(number, spline.t[spline.k : -spline.k]))
    return "nothing to learn"
