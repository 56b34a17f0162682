"""The steps: their settings, what they do to a table, and the code that does the same.

`registry` lists them. Each is a list of actions of three kinds: on the whole table
(`table_actions`), on training rows (`row_actions`), and on columns (`operations`).
"""
