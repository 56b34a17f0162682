"""A formula's text, from its parts."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime

from preplab.formula.parsing import KEYWORDS, tokens_of

Constant = float | str | datetime


def name_text(name: str) -> str:
    is_plain = re.fullmatch(r"[^\W\d]\w*", name) and name not in KEYWORDS
    return name if is_plain else f"`{name.replace('`', '``')}`"


def value_text(value: Constant, digits: int = 15) -> str:
    if isinstance(value, str):
        return "'" + re.sub(r"""['\\](?<!\\(?=[^'"\\]))""", r"\\\g<0>", value) + "'"
    if isinstance(value, datetime):
        return f"date('{value.isoformat(' ', 'seconds').removesuffix(' 00:00:00')}')"
    return repr(float(f"{value:.{digits}g}")).removesuffix(".0")


def list_text(values: Iterable[Constant]) -> str:
    """With every digit, since only the very same number is in a list."""
    return f"[{', '.join(value_text(value, 17) for value in values)}]"


def mapping_text(changes: Mapping[str, str]) -> str:
    return (
        f"{{{', '.join(f'{value_text(old)}: {value_text(new)}' for old, new in changes.items())}}}"
    )


def between(name: str, low: float | datetime, high: float | datetime) -> str:
    return f"{value_text(low)} <= {name_text(name)} <= {value_text(high)}"


def among(name: str, levels: Iterable[Constant]) -> str:
    return f"{name_text(name)} in {list_text(levels)}"


def all_of(tests: Iterable[str]) -> str:
    return " and ".join(tests)


def names_in(formula: str) -> list[str]:
    """The columns that a formula names, even if it has faults."""
    return list(dict.fromkeys(name for name, *_ in _columns(formula)))


def renamed(formula: str, old: str, new: str) -> str:
    for name, start, end in reversed(_columns(formula)):
        if name == old:
            formula = formula[:start] + name_text(new) + formula[end:]
    return formula


def _columns(formula: str) -> list[tuple[str, int, int]]:
    return [
        (token.value, token.start, token.end)
        for token in tokens_of(formula)
        if token.kind == "name" and not formula[token.end :].lstrip().startswith("(")
    ]
