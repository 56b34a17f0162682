"""Pieces of text."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def extract(text: pd.Series, pattern: str) -> pd.Series:
    """What the pattern's group matches. Unlike `.str.extract`, no pattern can make it hang."""
    pieces = pc.struct_field(pc.extract_regex(pa.array(text), pattern), 0)
    return pd.Series(pieces, text.index, "str").replace("", None)
