"""What the exported script may copy: code for what pandas and scikit-learn lack.

Each piece stands alone, with no base class of ours, and imports only the standard library, numpy,
pandas, pyarrow, SciPy and scikit-learn. Top-level names are unique, because the script is one
file. Annotations are left out of the copy.
"""
