"""Putting a saved recipe onto a file: all of it that fits, and a reason for whatever does not."""

import codecs
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import product

from preplab.formula.writing import names_in
from preplab.reading.delimited import BLOCK, Delimited
from preplab.reading.formats import Format
from preplab.reading.grid import open_layout
from preplab.reading.options import SHEET_OPTIONS, ReadOptions
from preplab.reading.precedent import Precedent
from preplab.reading.source import Source, find_packing, refusing_damage
from preplab.reading.table import Table, read_table
from preplab.recipe.formulas import formulas_of
from preplab.recipe.matching import fit_to_columns, mentions
from preplab.recipe.schema import REMOVE, Recipe
from preplab.runtime.cache import SHARED, Cache, key_of
from preplab.runtime.errors import ColumnTypeError, PrepError
from preplab.runtime.words import count, listing, quote

# These say where a file's table is, so they can be wrong for another file. The other reading
# options only settle what a file leaves open.
LAYOUT_OPTIONS = ("sheet", "encoding", "separator", *SHEET_OPTIONS)
DETECTED = ReadOptions()


@dataclass(frozen=True)
class LoadedRecipe:
    """`left_out` has a reason for each lost setting. `to_check` is about those that are in use."""

    recipe: Recipe
    left_out: list[str]
    to_check: list[str]


@dataclass(frozen=True, order=True)
class Misfit:
    """How badly some reading options suit a file."""

    missing_columns: float
    contradicted: bool
    reason: str = field(compare=False)


def load_recipe(
    recipe: Recipe,
    source: Source,
    chosen: ReadOptions = DETECTED,
    known: Collection[str] = (),
    cache: Cache = SHARED,
) -> LoadedRecipe:
    """The recipe as it applies to this file.

    `chosen` has the options that the user has set for this file, which fill in where the recipe
    states none. `known` has the columns of the file that the recipe was made for, if at hand.
    """
    names = {*known, *_file_names(recipe)}
    if recipe.read.sheet not in (None, chosen.sheet):
        chosen = chosen.model_copy(update=dict.fromkeys(SHEET_OPTIONS))
    candidates = _candidates(recipe.read, chosen)
    misfits: dict[ReadOptions, Misfit] = {}
    refusals = []
    for options in _best_first(source, candidates, names, misfits):
        try:
            typed, table, retyped = _read(recipe.edit({("read",): options}), source, cache)
        except PrepError as error:
            misfits[options] = _unreadable(error)
            refusals.append(error)
            continue
        fitting, unmatched = _match_columns(typed, table, source)
        unused = _unused_options(recipe.read, options, misfits)
        return LoadedRecipe(
            fitting,
            [*unused, *retyped, *unmatched],
            [*_project_options(recipe.read, chosen, options), *_skipped_footer(options, table)],
        )
    raise refusals[0]  # That of the options which suit the file best.


def on_its_sheet(recipe: Recipe, source: Source, cache: Cache) -> Recipe:
    """The recipe with the sheet that has its columns, if it states none and the usual one fails."""
    names = _file_names(recipe)
    if recipe.read.sheet is not None or not names or not _is_workbook(source):
        return recipe
    usual = None
    with suppress(PrepError):
        table = read_table(source, recipe.read, recipe.file_columns, cache)
        if names <= set(table.columns):
            return recipe
        usual = table.layout.format.sheet
    key = key_of("sheet", source.key, sorted(names))
    sheet = cache.get(key, lambda: _sheet_with(source, names) or "")
    return recipe if sheet in ("", usual) else recipe.edit({("read", "sheet"): sheet})


def _file_names(recipe: Recipe) -> set[str]:
    names = {mention.column for mention in mentions(recipe) if not mention.made}
    names |= {name for formula in formulas_of(recipe) for name in names_in(formula)}
    return names - {column.name for column in recipe.derive}


def _is_workbook(source: Source) -> bool:
    with refusing_damage():
        return find_packing(source.path, None).kind == "workbook"


def _sheet_with(source: Source, names: set[str]) -> str | None:
    """The sheet with the most of these columns, if the file has several."""
    with suppress(PrepError):
        if _is_workbook(source):
            found = open_layout(source, DETECTED, Precedent(names=names)).format
            if len(found.choices) > 1 and len(names & set(found.header.names())) > len(names) / 2:
                return found.sheet
    return None


def _stated(options: ReadOptions) -> dict[str, object]:
    return options.model_dump(exclude_defaults=True)


def _candidates(saved: ReadOptions, chosen: ReadOptions) -> list[ReadOptions]:
    """For each option the recipe's value comes first, then the user's, then detection."""
    wanted = ReadOptions.model_validate(_stated(chosen) | _stated(saved))
    values = [
        dict.fromkeys(getattr(options, name) for options in (wanted, chosen, DETECTED))
        for name in LAYOUT_OPTIONS
    ]
    return [
        wanted.model_copy(update=dict(zip(LAYOUT_OPTIONS, each, strict=True)))
        for each in product(*values)
    ]


def _best_first(
    source: Source,
    candidates: list[ReadOptions],
    names: set[str],
    misfits: dict[ReadOptions, Misfit],
) -> Iterator[ReadOptions]:
    """Judges by the header alone, notes each misfit, and stops looking once one is taken."""
    doubtful = []
    has_rivals = len(candidates) > 1 or (bool(names) and _is_workbook(source))
    for options in _with_other_sheet(source, candidates, names):
        if has_rivals and (misfit := _misfit(source, options, names)):
            misfits[options] = misfit
            doubtful.append(options)
        else:
            yield options
    yield from sorted(doubtful, key=misfits.__getitem__)


def _with_other_sheet(
    source: Source, candidates: list[ReadOptions], names: set[str]
) -> Iterator[ReadOptions]:
    yield from candidates
    if names and (sheet := _sheet_with(source, names)):
        others = (options.model_copy(update={"sheet": sheet}) for options in candidates)
        yield from (options for options in dict.fromkeys(others) if options not in candidates)


def _unreadable(error: PrepError) -> Misfit:
    return Misfit(float("inf"), True, str(error))


def _misfit(source: Source, options: ReadOptions, names: set[str]) -> Misfit | None:
    try:
        found = open_layout(source, options).format
    except PrepError as error:
        return _unreadable(error)
    missing = sorted(names - set(found.header.names()))
    if reason := _contradiction(source, options, found):
        return Misfit(len(missing), True, reason)
    if missing:
        return Misfit(len(missing), False, f"With it, {listing(missing, 3)} would not be found.")
    return None


def _contradiction(source: Source, options: ReadOptions, found: Format) -> str | None:
    """What the file itself says against options that it can be read with."""
    if options.sheet and options.sheet not in found.choices:
        return "This file has no sheets."
    if not isinstance(found, Delimited):
        return None
    legacy = options.encoding and not codecs.lookup(options.encoding).name.startswith("utf")
    if legacy and _is_utf8_beyond_ascii(found):
        return "This file is UTF-8."
    if options.separator and found.header.width == 1:
        try:
            detected = open_layout(source, options.model_copy(update={"separator": None}))
        except PrepError:
            return None
        if detected.header.width > 1:
            return "With it, the whole file would be one column."
    return None


def _is_utf8_beyond_ascii(found: Delimited) -> bool:
    """Older encodings accept nearly any bytes, whereas valid UTF-8 is next to never chance."""
    with refusing_damage(), found.packing.open(found.path) as file:
        text = codecs.iterdecode(iter(partial(file.read, BLOCK), b""), "utf-8")
        try:
            return not all(block.isascii() for block in text)
        except UnicodeError:
            return False


def _read(recipe: Recipe, source: Source, cache: Cache) -> tuple[Recipe, Table, list[str]]:
    """The table as the recipe reads it, less the types that a column's cells rule out."""
    reasons: list[str] = []
    while True:
        try:
            return recipe, read_table(source, recipe.read, recipe.file_columns, cache), reasons
        except ColumnTypeError as error:
            if not (kind := recipe.column(error.column).type):
                raise
            recipe = recipe.edit({("columns", error.column, "type"): REMOVE})
            reasons.append(
                f"The type {quote(kind)} for {quote(error.column)}, "
                f"which here holds {error.evidence}."
            )


def _match_columns(recipe: Recipe, table: Table, source: Source) -> tuple[Recipe, list[str]]:
    types = {name: column.type for name, column in table.columns.items()}
    recipe, reasons = fit_to_columns(recipe, types)
    put_back = recipe.outliers and recipe.outliers.put_back
    if put_back and put_back.digest != source.digest:
        recipe = recipe.edit({("outliers", "put_back"): REMOVE})
        reasons.append(f"{count(len(put_back.rows), 'row')} put back by hand in another file.")
    return recipe, list(dict.fromkeys(reasons))


def _named(name: str, value: object) -> str:
    return f"{quote(name)} = {quote(repr(value))}"


def _unused_options(
    saved: ReadOptions, used: ReadOptions, misfits: dict[ReadOptions, Misfit]
) -> list[str]:
    return [
        f"The reading option {_named(name, value)}. "
        + misfits[used.model_copy(update={name: value})].reason
        for name, value in _stated(saved).items()
        if getattr(used, name) != value
    ]


def _project_options(saved: ReadOptions, chosen: ReadOptions, used: ReadOptions) -> list[str]:
    """What became of the options that the user had set, where the recipe does not share them."""
    return [
        f"Your reading option {_named(name, value)} "
        + ("stays." if getattr(used, name) == value else "gave way to the recipe.")
        for name, value in _stated(chosen).items()
        if getattr(saved, name) != value
    ]


def _skipped_footer(options: ReadOptions, table: Table) -> list[str]:
    """A row of totals can look like any other, so only the user can tell that this still fits."""
    if not (options.footer_rows and (lines := table.layout.footer)):
        return []
    return [
        f"The last {count(len(lines), 'row')} of the file went as a footer: {listing(lines, 3)}. "
        "If that is data, change **Footer rows** on the Data page."
    ]
