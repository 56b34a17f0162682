"""Explore's overview as one offline page. The report shows a part of it."""

from pathlib import Path
from typing import Any

from preplab.advice.findings import by_column, findings
from preplab.charts import explore
from preplab.engine.run import Run
from preplab.report.markup import write_page
from preplab.runtime.progress import report
from preplab.stats import columns
from preplab.stats.associations import associations
from preplab.stats.relevance import ranking
from preplab.stats.snapshot import Snapshot, snapshot

RELATIONS, PAIRS, CHART_HEIGHT = 4, 25, 240


def _target(data: Snapshot, name: str) -> dict[str, Any]:
    ranked = ranking(data)
    return {
        "chart": explore.no_taller(explore.column_chart(data, name), CHART_HEIGHT),
        "ranking": ranked.round(2),
        "meaning": explore.RANKING_HELP,
        "relations": [explore.relation_chart(data, n) for n in ranked["Column"].head(RELATIONS)],
    }


def overview(run: Run) -> dict[str, Any]:
    """What the macros in `overview.html` show of the training rows as read."""
    data = snapshot(run)
    chart = explore.association_map(data)
    return {
        "size": explore.size(data, is_split=bool(run.recipe.split)),
        "columns": columns.overview(data).to_dict("records"),
        "target": _target(data, data.target) if data.target else None,
        "map": chart and chart.update_layout(height=560),
        "pairs": chart and associations(data).pairs().head(PAIRS).round(2),
        "meaning": explore.MAP_HELP,
    }


def write_profile(run: Run, path: Path) -> None:
    data, found = snapshot(run), findings(run)
    concerning, details = by_column(found), []
    for place, name in enumerate(data.types):
        report("Drawing the columns", place / len(data.types))
        details.append(
            {
                "name": name,
                "findings": concerning.get(name, []),
                "chart": explore.no_taller(explore.column_chart(data, name), CHART_HEIGHT),
                "statistics": columns.statistics(data, name),
                "extremes": columns.extremes(data.frame[name]),
            }
        )
    write_page("profile.html", path, run=run, seen=overview(run), findings=found, details=details)
