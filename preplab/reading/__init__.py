"""Bytes -> decisions -> typed table.

1. `source` finds what kind of file it is, and `formats` opens it as `delimited`, `workbook`,
   `parquet` or `stored`, each of which gives a `header` and the cells as text.
2. `grid` keeps the table's own rows and columns, without `asides` and `footer`.
3. `columns` judges each column's type, with `numbers`, `quantities` and `dates`.
4. `table` joins these.
"""
