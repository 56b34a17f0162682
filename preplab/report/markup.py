"""What the report and the profile share: messages, tables and charts as one offline page."""

from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup, escape
from plotly.offline import get_plotlyjs

from preplab.runtime.words import CODE_SPAN, number
from preplab.stats.columns import share_text
from preplab.stats.values import number_text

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
    """A place for a chart, which the page's script draws when it nears the screen."""
    if chart is None:
        return Markup()
    # Plotly writes `<` and `/` as escapes, so no text of the user's can end the element.
    return Markup(
        f'<div class="chart" style="height: {chart.layout.height}px">'
        f'<script type="application/json">{chart.to_json(validate=False)}</script></div>'
        f'<p class="note">{escape(chart.layout.meta)}</p>'
    )


def _figure(value: float) -> str:
    return "" if pd.isna(value) else number_text(value)


def _shape(bars: list[int]) -> Markup:
    """A column's bars, small enough for a table's cell."""
    tallest = max(bars, default=0)
    path = "".join(f"M{at}.5 20v{-20 * bar / tallest:.1f}" for at, bar in enumerate(bars) if bar)
    box = f'viewBox="0 0 {max(4, len(bars))} 20" preserveAspectRatio="none"'
    return Markup(f'<svg class="shape" {box}><path d="{path}"/></svg>')


def write_page(template: str, path: Path, **values: Any) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("preplab.report", "."), autoescape=True, trim_blocks=True
    )
    environment.filters |= {"message": _message, "figure": _figure, "table": _table}
    environment.filters |= {"chart": _chart, "shape": _shape, "share": share_text}
    page = environment.get_template(template).render(plotly=Markup(get_plotlyjs()), **values)
    path.write_text(page, encoding="utf-8")
