"""Wording for messages. They are Markdown, in which the user's text is always a code span."""

import re
from collections.abc import Iterable

CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`) ?(.+?) ?(?<!`)\1(?!`)")


def quote(text: object, limit: int = 80) -> str:
    """Wrap the user's text so that Markdown shows it as typed and runs none of it."""
    shown = shorten(re.sub(r"[\x00-\x1f\x7f\x85\u2028\u2029]+", " ", str(text)), limit) or " "
    fence = "`" * (max(map(len, re.findall("`+", shown)), default=0) + 1)
    pad = " " if len(fence) > 1 else ""
    return f"{fence}{pad}{shown}{pad}{fence}"


def plain(message: str) -> str:
    """A message for places that show text literally, such as a grid cell."""
    return CODE_SPAN.sub(r"\2", message)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def join(parts: Iterable[str], limit: int = 5) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    items = list(parts)
    if len(items) > limit:
        items = [*items[:limit], f"{len(items) - limit:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def listing(names: Iterable[object], limit: int = 5) -> str:
    return join(map(quote, names), limit)


def count(amount: float, noun: str, plural: str = "") -> str:
    """`1 row`, `1,200 rows`."""
    return f"{amount:,.0f} {noun if amount == 1 else plural or noun + 's'}"


def number(value: float) -> str:
    """A number with digits that people read: `180,921`, `0.0312`, and `1872`, as a year is."""
    if 1000 <= abs(value) < 10_000:
        return f"{value:.0f}"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def size(amount: float) -> str:
    if amount < 2**20:
        return f"{max(1, amount / 2**10):,.0f} kB"
    return f"{amount / 2**30:,.1f} GB" if amount >= 2**30 else f"{amount / 2**20:,.0f} MB"
