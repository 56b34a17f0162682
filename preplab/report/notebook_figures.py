"""The notebook's charts, as a few lines of plotly on the features `before` and after a step."""

from preplab.steps.base import Step

COLOURS = "color_discrete_sequence=['#4C8FD6', '#E8872E']"
FIGURES = {
    "values": f"""
shown = before.select_dtypes("float").columns.intersection(features.columns)[:6]
both = pd.concat({{"Before": before[shown], "After": features[shown]}}, names=["When"])
values = both.reset_index("When").melt("When", var_name="Column ", value_name="Value ")
chart = px.box(values, x="Value ", y="Column ", color="When", facet_col="When", {COLOURS})
chart.update_xaxes(matches=None).show()
""",
    "gaps": f"""
gaps = pd.DataFrame({{"Before": before.isna().sum(), "After": features.isna().sum()}})
labels = {{"index": "Column", "value": "Gaps", "variable": ""}}
px.bar(gaps.nlargest(15, "Before"), barmode="group", labels=labels, {COLOURS}).show()
""",
    "columns": f"""
kinds = {{"float64": "Numbers", "uint8": "0/1 columns", "str": "Text", "object": "Text"}}
both = pd.DataFrame({{"Before": before.dtypes, "After": features.dtypes}})
counts = both.astype(str).replace(kinds).apply(pd.Series.value_counts)
labels = {{"index": "Kind", "value": "Columns", "variable": ""}}
px.bar(counts, barmode="group", labels=labels, {COLOURS}).show()
""",
    "variance": r"""
shares = pd.Series(pca.explained_variance_ratio_, range(1, pca.n_components_ + 1), name="Each")
labels = {"index": "Component", "value": "Share of the variance", "variable": ""}
chart = px.bar(shares, labels=labels, color_discrete_sequence=["#E8872E"])
chart.add_scatter(x=shares.index, y=shares.cumsum(), name="Cumulative").show()
""",
}


def figure_code(step: Step) -> str:
    return FIGURES[step.changes].strip()
