"""What scaling did to the measures, and what other scalers would do."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from preplab import fast
from preplab.charts import figures
from preplab.charts.previews import tense
from preplab.engine.run import StepRun
from preplab.engine.stage import Stage
from preplab.portable.sampling import sample_rows
from preplab.runtime.errors import PrepError
from preplab.runtime.words import count, join, number
from preplab.stats.profile import spreads, varied_first
from preplab.steps.routes import steps_of
from preplab.steps.scale import Scale, Scaler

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


def measures(step: StepRun[Scale]) -> list[str]:
    names = list(step.before.features.head(0).select_dtypes("float64"))
    made_last = sorted(names, key=lambda name: step.run.roles.features.get(name) != "number")
    return varied_first(step.before, made_last)


def outcome(step: StepRun[Scale]) -> str:
    found = len(measures(step))
    if not found:
        return "No number columns reach this step. Dummies and text are not scaled."
    if not step.settings:
        return f"**{count(found, 'number column')}**, each in its own units."
    scaled = sum(len(operation.made) for operation in step.operations)
    verb = tense(step, "Scaled", "Would scale")
    return f"{verb} **{scaled:,}** of {count(found, 'number column')}. Dummies stay 0 and 1."


def _sides(step: StepRun[Scale]) -> dict[str, Stage]:
    return {"Before": step.before, **({"After": step.after} if step.settings else {})}


def _outputs(step: StepRun[Scale], side: str, name: str) -> list[str]:
    operations = step.operations if side == "After" else []
    return operations[0].made.get(name, [name]) if operations else [name]


def box_plots(step: StepRun[Scale], start: int = 0) -> list[go.Figure]:
    names, charts = measures(step)[start : start + BOXES], []
    for side, stage in _sides(step).items() if names else ():
        shown = [_outputs(step, side, name)[0] for name in names]
        charts.append(figures.boxes(spreads(stage, shown), side))
    return charts


def main_chart(step: StepRun[Scale]) -> go.Figure | None:
    charts = box_plots(step)
    note = figures.showing(BOXES, len(measures(step)), "number columns")
    return charts[-1].update_layout(meta=f"After scaling. {note}") if charts else None


def histograms(step: StepRun[Scale], name: str) -> list[go.Figure]:
    charts = []
    for side, stage in _sides(step).items():
        outputs, table = _outputs(step, side, name), stage.features
        if len(outputs) == 1:
            skew = spreads(stage, outputs)[outputs[0]].skew
            charts.append(
                figures.histogram({side: table[outputs[0]]}, name, meta=f"Skew {skew:z.2f}")
            )
        else:
            rows, note = figures.sampled(table[outputs], step.run.recipe.seed)
            x = step.before.features[name][rows.index].sort_values()
            curves = [
                {"x": x, "y": rows[out][x.index], "mode": "lines", "line": {"color": figures.AFTER}}
                for out in outputs
            ]
            charts.append(figures.figure(curves, name, f"Its {len(outputs)} spline columns", note))
    return charts


def qq_plots(step: StepRun[Scale], name: str) -> list[go.Figure]:
    from statsmodels.graphics.gofplots import ProbPlot

    charts = []
    for side, stage in _sides(step).items():
        column = stage.features[_outputs(step, side, name)[0]]
        spread = spreads(stage, [column.name])[column.name]
        if not spread.count:
            continue
        rows, note = figures.sampled(column.dropna().to_frame(), step.run.recipe.seed)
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
                [line, dots], "Normal quantile", column.name, f"Skew {spread.skew:z.2f}. {note}"
            )
        )
    return charts


def side_by_side(step: StepRun[Scale], names: list[str]) -> go.Figure:
    """One column's histogram, or two columns' scatter, under every scaler, as one grid."""
    table = step.before.features[names].dropna()
    if table.empty:
        raise PrepError("No training row has a value in every chosen column.")
    rows = sample_rows(table, COMPARED_ROWS, step.run.recipe.seed)
    scalers = [method.model_validate({}) for method in Scaler.__subclasses__() if not method.widens]
    scalers.sort(key=lambda method: method.method != "none")
    estimators, traces, layout = {}, [], {}
    for method in scalers:
        with suppress(PrepError):
            estimators[method.title] = method.estimator(replace(step.input, table=rows))
    for place, (title, estimator) in enumerate(estimators.items(), 1):
        scaled = rows if estimator is None else fast.fit_transform(estimator, rows)
        side = "Before" if estimator is None else "After"
        if len(names) == 1:
            trace = figures.histogram({side: scaled.iloc[:, 0]}, "").data[0].to_plotly_json()
        else:
            trace = figures.points(
                sample_rows(scaled, 400, step.run.recipe.seed), figures.colour(side), size=3
            )
        traces.append(trace | {"xaxis": f"x{place}", "yaxis": f"y{place}"})
        layout[f"xaxis{place}"] = {
            "title": {"text": title, "standoff": 4, "font": {"size": 12}},
            "nticks": 3,
            "tickangle": 0,
            "zeroline": False,
        }
        layout[f"yaxis{place}"] = {"nticks": 4, "zeroline": False, "showticklabels": len(names) > 1}
    layout["xaxis"], layout["yaxis"] = layout.pop("xaxis1"), layout.pop("yaxis1")
    grid = {"rows": 2, "columns": -(-len(estimators) // 2), "pattern": "independent", "ygap": 0.5}
    fitted = f"Fitted on a seeded sample of {len(rows):,} rows. " if len(rows) < len(table) else ""
    note = fitted + ("400 seeded rows are drawn." if len(names) > 1 and len(rows) > 400 else "")
    if unfit := [method.title for method in scalers if method.title not in estimators]:
        note = f"{note.strip()} {join(unfit)} cannot take these values.".strip()
    return figures.figure(traces, "", "", note, grid=grid, showlegend=False, **layout)


def learned(step: StepRun[Scale]) -> pd.DataFrame:
    assert step.settings is not None
    rows = []
    for operation in step.operations:
        for route in operation.routes:
            names, parts = route.columns, steps_of(route.estimator)
            facts = {
                label: getattr(part, key)
                for part in parts
                for key, label in LEARNED.items()
                if hasattr(part, key)
            }
            if "λ" in facts:
                del facts["mean"]  # Of the values between the inner steps: no use to a reader.
            elif spread := {"mean": "deviation", "median": "IQR"}.get(next(iter(facts), "")):
                facts[spread] = parts[-1].scale_
                if len(parts) > 1:  # Standardising came second, after a logarithm.
                    facts = {f"{label} of the logs": found for label, found in facts.items()}
            for place, name in enumerate(names):
                values = ", ".join(
                    f"{label} {number(found[place])}" for label, found in facts.items()
                )
                rows.append(
                    {
                        "Column": name,
                        "Method": step.settings.method_for(name).title,
                        "Learned": values or _shape(parts[0], place),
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
