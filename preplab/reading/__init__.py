"""Bytes -> decisions -> typed table.

`source` finds what kind of file it is, `formats` gives its cells as text, `header`, `footer`
and `asides` find where the table lies, `columns`, `numbers` and `dates` type it, and `table` joins
these.
"""
