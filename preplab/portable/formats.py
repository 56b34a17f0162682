"""Tables that pandas reads only with a little help."""

import io
import json
import re
from pathlib import Path
from typing import Any

import pandas as pd


def json_records(path: Path) -> list[Any]:
    """The records of a JSON list, or of JSON lines. Numbers stay text, so they keep every digit."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str)
    text, filled = Path(path).read_text(encoding="utf-8-sig"), re.compile(r"\S")
    records, end = [], 0
    while start := filled.search(text, end):
        value, end = decoder.raw_decode(text, start.start())
        records += value if isinstance(value, list) else [value]
    return records


def read_arff(path: Path) -> pd.DataFrame:
    """Weka's format: the names of the attributes, and then comma-separated rows."""
    text = Path(path).read_text(encoding="utf-8-sig")
    head, rows = re.split(r"(?im)^[ \t]*@data\b.*", text, maxsplit=1)
    names = re.findall(r"""(?im)^[ \t]*@attribute\s+('.*?'|".*?"|[^\s{]+)""", head)
    table = pd.read_csv(
        io.StringIO(rows),
        header=None,
        dtype=str,
        quotechar='"' if re.search(r'(?m)^(?:[^%\n\']*,)? *"', rows) else "'",
        escapechar="\\",
        comment="%",
        skipinitialspace=True,
        keep_default_na=False,
        na_values=["?"],
    )
    return table.set_axis([name.strip("'\"") for name in names], axis=1)
