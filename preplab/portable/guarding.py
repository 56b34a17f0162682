"""Text that a spreadsheet would run."""

import pandas as pd

FORMULA = r"(?s)^(=|[-+@].*(?:\||[^\W\d_]\())"


def safe_to_open(table: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before names and text that a spreadsheet would run as a formula."""
    table = table.replace(FORMULA, r"'\1", regex=True)
    return table.set_axis(table.columns.str.replace(FORMULA, r"'\1", regex=True), axis=1)
