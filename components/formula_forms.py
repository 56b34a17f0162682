"""Small forms that write a formula. Each gives its text and a name for the new column."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime

import streamlit as st

from preplab.charts import derive
from preplab.engine.run import Run
from preplab.formula.writing import among, list_text, mapping_text, name_text, value_text
from preplab.reading.options import ColumnType
from preplab.runtime.errors import PrepError
from preplab.runtime.levels import level_counts
from preplab.runtime.words import quote

Types = Mapping[str, ColumnType]
Written = tuple[str, str]
MOST_LEVELS, MOST_CONDITIONS = 500, 4
WORDS: tuple[ColumnType, ...] = ("category", "text")
OPERATIONS = {
    "Sum": ("+", "plus"),
    "Difference": ("-", "minus"),
    "Product": ("*", "times"),
    "Ratio": ("/", "per"),
}
TRANSFORMS = {
    "Logarithm": ("log({})", "log_{}"),
    "Logarithm of 1 + x": ("log1p({})", "log_{}"),
    "Square root": ("sqrt({})", "root_{}"),
    "Square": ("{} ** 2", "{}_squared"),
    "Size, without the sign": ("abs({})", "abs_{}"),
    "Rounded": ("round({})", "rounded_{}"),
}
SIGNS = {
    "is above": ">",
    "is at least": ">=",
    "is below": "<",
    "is at most": "<=",
    "is": "==",
    "is not": "!=",
}
DATE_SIGNS = {"is after": ">", "is on or after": ">=", "is before": "<", "is on or before": "<="}
PIECES = {
    "Between separators": "piece",
    "Between two marks": "piece",
    "First letter": "initial",
    "First number": "number",
    "Length": "length",
}


def _named(types: Types, *kinds: ColumnType) -> list[str]:
    if names := [name for name, kind in types.items() if kind in kinds]:
        return names
    raise PrepError(f"This table has no {' or '.join(kinds)} column to do that with.")


def _column(label: str, run: Run, names: list[str], key: str, place: int = 0) -> str:
    """Identifiers and other columns that are only carried along come last."""
    names = sorted(names, key=lambda name: name in run.roles.kept)
    return st.selectbox(label, names, min(place, len(names) - 1), key=f"form {key}")


def _levels(run: Run, name: str) -> list[str]:
    return list(level_counts(derive.training_column(run, name).dropna()).index[:MOST_LEVELS])


def _combine(run: Run, types: Types) -> Written:
    way = st.segmented_control("Work out their", list(OPERATIONS), default="Sum", required=True)
    names = st.multiselect(
        "Columns, in order", _named(types, "number"), select_all=False, wrap=True
    )
    sign, word = OPERATIONS[way]
    name = f"_{word}_".join(names) if len(names) < 3 else f"{way.lower()}_of_{len(names)}"
    return f" {sign} ".join(map(name_text, names)) if len(names) > 1 else "", name


def _transform(run: Run, types: Types) -> Written:
    with st.container(horizontal=True):
        name = _column("Column", run, _named(types, "number"), "transform")
        formula, title = TRANSFORMS[st.selectbox("Take its", list(TRANSFORMS))]
    return formula.format(name_text(name)), title.format(name)


def _condition(run: Run, types: Types, key: str, labels: bool) -> Written:
    shown: dict = {"label_visibility": "visible" if labels else "collapsed"}
    first, second, third = st.columns([4, 3, 3], gap="xsmall")
    names = sorted(types, key=lambda name: name in run.roles.kept)
    label = "Column" if labels else f"Column {key[-1]}"
    name = first.selectbox(label, names, key=f"form column {key}", **shown)
    kind, column, key = types[name], name_text(name), f"{key} {name}"
    signs = {"number": SIGNS, "date": DATE_SIGNS}.get(kind, {})
    tests = [*(signs or ["is one of", "is none of", "contains"]), "is missing"]
    test = second.selectbox(label.replace("Column", "Test"), tests, key=f"form test {key}", **shown)
    label, options = (
        label.replace("Column", "Value"),
        {"key": f"form value {key} {test in signs or test}", **shown},
    )
    title = f"{name}_{test.removeprefix('is ').replace(' ', '_')}"
    if test == "is missing":
        return f"is_missing({column})", title
    if test == "contains":
        word = third.text_input(label, **options)
        return word and f"contains({column}, {value_text(word)})", f"{title}_{word}"
    if not signs:
        levels = third.multiselect(
            label, _levels(run, name), select_all=False, placeholder="Choose", **options
        )
        formula = among(name, levels) if levels else ""
        return formula and (formula if test == "is one of" else f"not {formula}"), f"{name}_chosen"
    spread = derive.spread(run, name)
    middle = spread.percentiles[50] if spread.count else 0.0
    if kind == "number":
        value = value_text(
            third.number_input(label, value=float(f"{middle:.3g}"), format="%g", **options)
        )
        return f"{column} {signs[test]} {value}", f"{title}_{value}"
    start = (
        derive.training_column(run, name).quantile(0.5) if spread.count else datetime(2000, 1, 1)
    )
    day = third.date_input(label, start, datetime.min, datetime.max, **options)
    moment = datetime.combine(
        day, datetime.max.time() if signs[test] in (">", "<=") else datetime.min.time()
    )
    return f"{column} {signs[test]} {value_text(moment)}", f"{title}_{day}"


def conditions(run: Run, types: Types, key: str = "test") -> Written:
    """One test, or several that must all hold, or any."""
    shown = st.session_state.setdefault(f"form conditions {key}", 1)
    with st.container(gap="xsmall", key="conditions"):
        parts = [_condition(run, types, f"{key} {n}", n == 1) for n in range(1, shown + 1)]
        with st.container(horizontal=True, vertical_alignment="center"):
            word = "and"
            if shown > 1:
                titles = {"and": "All hold", "or": "Any holds"}
                word = st.segmented_control(
                    "Join",
                    list(titles),
                    default="and",
                    required=True,
                    format_func=titles.__getitem__,
                    label_visibility="collapsed",
                    key=f"form join {key}",
                )
            for label, number in (("Add a condition", shown + 1), ("Remove the last", shown - 1)):
                if 1 <= number <= MOST_CONDITIONS:
                    change = ({f"form conditions {key}": number},)
                    icon = ":material/add:" if number > shown else ":material/remove:"
                    st.button(
                        label,
                        icon=icon,
                        type="tertiary",
                        on_click=st.session_state.update,
                        args=change,
                    )
    return f" {word} ".join(formula for formula, _ in parts if formula), parts[0][1]


def _bands(run: Run, types: Types) -> Written:
    with st.container(horizontal=True):
        name = _column("Column", run, _named(types, "number"), "bands")
        quartiles = derive.spread(run, name).percentiles[[25, 50, 75]]
        start = "; ".join(dict.fromkeys(value_text(edge, 3) for edge in quartiles))
        text = st.text_input(
            "Edges", start, key=f"form edges {name}", help="Each band starts at one."
        )
    try:
        edges = sorted({float(edge) for edge in re.split(r"[;\s]+|,", text) if edge})
    except ValueError:
        raise PrepError(
            f"The edges {quote(text)} are not all numbers. Write them as `18; 65`."
        ) from None
    return f"cut({name_text(name)}, {list_text(edges)})", f"{name}_band"


def _groups(run: Run, types: Types) -> Written:
    name = _column("Column", run, _named(types, *WORDS), "groups")
    left = _levels(run, name)
    changes: dict[str, str] = {}
    for number in range(1, MOST_LEVELS):
        levels, title = st.columns([7, 3], gap="xsmall")
        key = f"form group {name} {number}"
        ticked = levels.multiselect(f"Group {number}", left, key=key, select_all=False, wrap=True)
        if not ticked:
            break
        called = title.text_input("Call it", f"group {number}", key=f"{key} name")
        changes |= dict.fromkeys(ticked, called)
        left = [level for level in left if level not in changes]
    return (
        f"replace({name_text(name)}, {mapping_text(changes)})" if changes else "",
        f"{name}_group",
    )


def _piece(run: Run, types: Types) -> Written:
    with st.container(horizontal=True):
        name = _column("Column", run, _named(types, "text", "category"), "piece")
        way = st.selectbox("Take", list(PIECES))
    column = name_text(name)
    with st.container(horizontal=True):
        if way == "Between separators":
            mark = st.text_input("Separator", ",", placeholder="A space") or " "
            place = st.number_input("Piece", -100, 100, 1, help="1 is the first, and -1 the last.")
            formula = f"split({column}, {value_text(mark)}, {place})"
        elif way == "Between two marks":
            start, end = (
                value_text(st.text_input(*each) or " ")
                for each in (("After", ","), ("Before", "."))
            )
            formula = f"split(split({column}, {start}, 2), {end}, 1)"
        else:
            formula = {
                "First letter": rf"extract({column}, '\pL')",
                "First number": rf"number(extract({column}, '-?\d+(?:\.\d+)?'))",
                "Length": f"length({column})",
            }[way]
    return formula, f"{name}_{PIECES[way]}"


def _days(run: Run, types: Types) -> Written:
    dates = _named(types, "date")
    with st.container(horizontal=True):
        earlier = _column("From", run, dates, "earlier")
        fixed = "(a fixed date)"
        later = st.selectbox("To", [*(name for name in dates if name != earlier), fixed])
    if later != fixed:
        return f"days({name_text(later)}, {name_text(earlier)})", f"days_from_{earlier}_to_{later}"
    last = derive.training_column(run, earlier).dropna().nlargest(1).tolist() or [
        datetime(2000, 1, 1)
    ]
    day = datetime.combine(
        st.date_input("Date", last[0], datetime.min, datetime.max), datetime.min.time()
    )
    return f"days({value_text(day)}, {name_text(earlier)})", f"days_since_{earlier}"


FORMS: dict[str, Callable[[Run, Types], Written]] = {
    "Combine columns": _combine,
    "Transform a column": _transform,
    "Make a yes/no test": conditions,
    "Cut into bands": _bands,
    "Group levels": _groups,
    "Take a piece of text": _piece,
    "Count days between dates": _days,
    "Type a formula": lambda run, types: ("", "new_column"),
}
