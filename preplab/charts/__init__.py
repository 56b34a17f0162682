"""Small summaries of a run, as plotly figures and tables, for the pages and the report alike.

`figures` has the shapes, and there is one module for each page.
"""
