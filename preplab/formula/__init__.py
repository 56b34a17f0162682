"""Formulas: text -> checked tree -> pandas source.

`parsing` gives the tree, `compiling` and `functions` check it and write the source, and `writing`
gives a formula's text. The source is made only of our own templates and the `repr` of literals.
"""
