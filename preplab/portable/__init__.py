"""Code that runs both in PrepLab and, copied by name, in the exported script.

It imports only the standard library, numpy, pandas, pyarrow, scikit-learn and its own modules.
Top-level names are unique across the package, because the script is one file.
"""
