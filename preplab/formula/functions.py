"""The functions that a formula may call. Each checks its arguments and writes its pandas."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import reduce
from itertools import pairwise

import pyarrow as pa
import pyarrow.compute as pc

from preplab.codegen.formatting import raw
from preplab.formula.parsing import fault_at
from preplab.formula.values import PRODUCT, Value, alike
from preplab.runtime.words import quote

FINITE = ".replace([np.inf, -np.inf], np.nan)"
MOST_PATTERN_CHARACTERS = 300


@dataclass(frozen=True)
class Function:
    usage: str
    about: str
    example: str
    write: Callable[..., Value]


FUNCTIONS: dict[str, Function] = {}


def _offer(usage: str, about: str, example: str) -> Callable[[Callable[..., Value]], Callable]:
    def register(write: Callable[..., Value]) -> Callable[..., Value]:
        FUNCTIONS[usage.partition("(")[0]] = Function(usage, about, example, write)
        return write

    return register


def _number(value: Value, name: str) -> Value:
    return value.of_kind("number", purpose=f"`{name}`").column


def _text(value: Value, name: str) -> Value:
    return value.of_kind("text", purpose=f"`{name}`").column


def _whole(value: Value, name: str, most: int) -> int:
    number = value.given_as("number", f"`{name}`")
    if number != int(number) or abs(number) > most:
        raise fault_at(value.node, f"`{name}` needs a whole number here, up to {most}.")
    return int(number)


def _where_defined(name: str, value: Value, limit: str) -> Value:
    x = _number(value, name)
    test = f"{x.code} {limit}" if x.is_name else f"lambda x: x {limit}"
    return x.made("number", f"np.{name}({x.atom}.where({test}))")


@_offer("log(x)", "The natural logarithm. A gap for 0 and below.", "log(price)")
def _log(x: Value) -> Value:
    return _where_defined("log", x, "> 0")


@_offer("log1p(x)", "log(1 + x), for counts that can be 0.", "log1p(visits)")
def _log1p(x: Value) -> Value:
    return _where_defined("log1p", x, "> -1")


@_offer("exp(x)", "e to the power of x.", "exp(log_price)")
def _exp(x: Value) -> Value:
    return x.made("number", f"np.exp({_number(x, 'exp').code}){FINITE}")


@_offer("sqrt(x)", "The square root. A gap below 0.", "sqrt(area)")
def _sqrt(x: Value) -> Value:
    return _where_defined("sqrt", x, ">= 0")


@_offer("abs(x)", "The size, without the sign.", "abs(balance)")
def _abs(x: Value) -> Value:
    return x.made("number", f"{_number(x, 'abs').atom}.abs()")


@_offer(
    "round(x, digits)",
    "Rounded, to whole numbers by default. A half goes to the even one.",
    "round(age, -1)",
)
def _round(x: Value, digits: Value | None = None) -> Value:
    places = _whole(digits, "round", 15) if digits else ""
    return x.made("number", f"{_number(x, 'round').atom}.round({places})")


def _extreme(name: str, values: tuple[Value, ...]) -> Value:
    numbers = [value.of_kind("number", purpose=f"`{name}`") for value in values]
    numbers.sort(key=lambda value: value.literal is not None)

    def of_two(column: Value, other: Value) -> Value:
        if other.literal is None:
            return column.made("number", f"np.{name}imum({column.code}, {other.code})")
        end = "upper" if name == "min" else "lower"
        return column.made("number", f"{column.atom}.clip({end}={other.code})")

    return reduce(of_two, numbers[1:], numbers[0].column)


@_offer("min(a, b, …)", "The least of its arguments, row by row.", "min(area, 4000)")
def _min(first: Value, second: Value, *others: Value) -> Value:
    return _extreme("min", (first, second, *others))


@_offer("max(a, b, …)", "The greatest of its arguments, row by row.", "max(0, age - 30)")
def _max(first: Value, second: Value, *others: Value) -> Value:
    return _extreme("max", (first, second, *others))


@_offer("cut(x, [edges])", "Bands. Each takes in its lower edge.", "cut(age, [18, 65])")
def _cut(x: Value, edges: Value) -> Value:
    cuts = [edge.given_as("number", "`cut`") for edge in edges.given_as("list", "`cut`")]
    if not cuts or any(low >= high for low, high in pairwise(cuts)):
        raise fault_at(edges.node, "`cut` needs edges that rise, such as `[18, 65]`.")
    shown = [repr(cut).removesuffix(".0") for cut in cuts]
    labels = [f"<{shown[0]}", *(f"{a} to <{b}" for a, b in pairwise(shown)), f"{shown[-1]}+"]
    bins = f"[-np.inf, {', '.join(shown)}, np.inf]"
    bands = f"pd.cut({_number(x, 'cut').code}, {bins}, right=False, labels={labels!r})"
    return x.made("text", f"{bands}.astype(str)")


@_offer("is_missing(x)", "1 where there is a gap.", "is_missing(garage)")
def _is_missing(x: Value) -> Value:
    column = x.of_kind("number", "text", "date", "test", purpose="`is_missing`")
    return x.made("test", f"{column.atom}.isna()", complete=True)


@_offer("fill(x, value)", "The value where x has a gap.", "fill(cars, 0)")
def _fill(x: Value, value: Value) -> Value:
    x, value = alike(x, value, "`fill`")
    return x.made(x.kind, f"{x.atom}.fillna({value.code})")


@_offer(
    "where(test, a, b)",
    "a where the test holds, and b where it does not.",
    "where(age < 18, 'child', 'adult')",
)
def _where(test: Value, yes: Value, no: Value) -> Value:
    test, (yes, no) = test.of_kind("test", purpose="`where`"), alike(yes, no, "`where`")
    unknown = "" if test.complete else f".mask({test.atom}.isna())"
    return yes.made(yes.kind, f"{yes.atom}.where({test.where_true.code}, {no.code}){unknown}")


@_offer(
    "replace(x, {'old': 'new'})",
    "Other values for some. Between text and numbers, those not named become gaps.",
    "replace(town, {'Oslo': 'north', 'Bergen': 'north'})",
)
def _replace(x: Value, mapping: Value) -> Value:
    x = x.of_kind("text", "number", purpose="`replace`").column
    if not (pairs := mapping.given_as("mapping", "`replace`")):
        return x
    kind = pairs[0][1].of_kind("text", "number", purpose="`replace`").kind
    olds = [alike(x, old, "`replace`")[1].given_as(x.kind, "`replace`") for old, _ in pairs]
    news = [new.given_as(kind, "`replace`") for _, new in pairs]
    changes = dict(zip(olds, news, strict=True))
    if kind == x.kind:
        return x.made(kind, f"{x.atom}.replace({changes!r})")
    return x.made(kind, f"{x.atom}.map({changes!r}).astype({'str' if kind == 'text' else 'float'})")


@_offer("length(x)", "How many characters the text has.", "length(review)")
def _length(x: Value) -> Value:
    return x.made("number", f"{_text(x, 'length').atom}.str.len().astype(float)")


@_offer("lower(x)", "The text in small letters.", "lower(town)")
def _lower(x: Value) -> Value:
    return x.made("text", f"{_text(x, 'lower').atom}.str.lower()")


@_offer(
    "number(x)",
    "The number that the text is, such as 12.5. Otherwise a gap.",
    "number(split(size, ' ', 1))",
)
def _as_number(x: Value) -> Value:
    if x.of_kind("text", "number", purpose="`number`").kind == "number":
        return _number(x, "number")
    return x.made(
        "number", f"pd.to_numeric({x.column.code}, errors='coerce').astype(float){FINITE}"
    )


@_offer(
    "contains(x, 'word')",
    "1 where the text has this in it, in these very letters.",
    "contains(lower(review), 'late')",
)
def _contains(x: Value, word: Value) -> Value:
    x, piece = _text(x, "contains"), word.given_as("text", "`contains`")
    return x.made("test", f"{x.atom}.str.contains({piece!r}, regex=False)").unknown_at(x)


@_offer(
    "extract(x, 'pattern')",
    "What a regular expression's first group matches, or else the whole of it.",
    r"extract(name, ', (\w+)\.')",
)
def _extract(x: Value, pattern: Value) -> Value:
    text = pattern.given_as("text", "`extract`")
    if len(text) > MOST_PATTERN_CHARACTERS:
        raise fault_at(pattern.node, f"A pattern may have {MOST_PATTERN_CHARACTERS} characters.")
    try:
        pc.extract_regex(pa.array([""]), written := _for_arrow(text))
    except (pa.ArrowException, UnicodeError) as error:
        why = str(error).removeprefix("Invalid regular expression: ")
        remedy = "Looking ahead or back is not offered."
        raise fault_at(pattern.node, f"This is no pattern: {quote(why)}. {remedy}") from None
    return x.made("text", f"extract({_text(x, 'extract').code}, {raw(written)})")


def _for_arrow(pattern: str) -> str:
    """With exactly one group, which is named, and `\\w` for the letters of every language."""
    groups: list[str] = []

    def rewrite(piece: re.Match) -> str:
        if piece["group"]:
            groups.append("(?:" if groups else "(?P<piece>")
            return groups[-1]
        letters = r"\pL\pN_" if piece["set"] else r"[\pL\pN_]"
        return re.sub(r"\\.", lambda sign: letters if sign[0] == r"\w" else sign[0], piece[0])

    pieces = r"\\.|(?P<set>\[\^?\]?(?:\\.|[^\]\\])*\])|(?P<group>\((?:\?P?<\w+>|(?!\?)))"
    written = re.sub(pieces, rewrite, pattern)
    return written if groups else f"(?P<piece>{written})"


@_offer(
    "split(x, ',', n)",
    "The nth piece between the separators, trimmed. -1 is the last.",
    "split(name, ',', 1)",
)
def _split(x: Value, separator: Value, place: Value) -> Value:
    mark, nth = separator.given_as("text", "`split`"), _whole(place, "split", 1000)
    if not mark or not nth:
        raise fault_at(
            (place if mark else separator).node, "`split` needs a separator, and counts from 1."
        )
    pieces = f"{_text(x, 'split').atom}.fillna('').str.split({mark!r}, regex=False)"
    index = nth - 1 if nth > 0 else nth
    return x.made("text", f"{pieces}.str[{index}].astype(str).str.strip().replace('', None)")


def _date_part(name: str, attribute: str, about: str) -> None:
    @_offer(f"{name}(date)", about, f"{name}(sold)")
    def write(x: Value) -> Value:
        dates = x.of_kind("date", purpose=f"`{name}`")
        return x.made("number", f"{dates.atom}.dt.{attribute}.astype(float)")


_date_part("year", "year", "The year.")
_date_part("month", "month", "The month, from 1.")
_date_part("day", "day", "The day of the month.")
_date_part("weekday", "day_of_week", "0 for Monday, up to 6 for Sunday.")
_date_part("hour", "hour", "The hour, from 0 to 23.")


@_offer("days(later, earlier)", "The days between two dates.", "days(sold, listed)")
def _days(later: Value, earlier: Value) -> Value:
    end, start = (date.of_kind("date", purpose="`days`") for date in (later, earlier))
    end = end if start.literal is None else end.column
    return end.made("number", f"({end.code} - {start.code}) / pd.Timedelta(days=1)", PRODUCT)


@_offer("date('2024-01-31')", "A fixed date, which may have a time.", "sold >= date('2024-01-31')")
def _date(text: Value) -> Value:
    try:
        moment = datetime.fromisoformat(text.given_as("text", "`date`")).replace(tzinfo=None)
    except ValueError:
        raise fault_at(
            text.node, "Write the date as year-month-day, such as `'2024-01-31'`."
        ) from None
    written = moment.isoformat(" ").removesuffix(" 00:00:00")
    return text.made("date", f"pd.Timestamp({written!r})", literal=moment)
