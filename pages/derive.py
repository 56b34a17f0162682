"""Derive: new columns by formula, and rules that drop rows."""

from components import layout, new_columns, row_filters, views
from preplab.engine.run import START

why = "Make new columns, and drop rows by rule. Test rows and new data get the same columns."
run = layout.require_run("derive", why, [START])
tabs: views.Tabs = {
    "New columns": lambda: new_columns.panel(run),
    "Row filters": lambda: row_filters.panel(run),
}
views.tabs("derive", tabs)
layout.footer(run, "derive")
