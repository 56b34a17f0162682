"""How a new file writes the training file's numbers and dates, judged from its cells' shapes."""

import operator
from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Self

import pandas as pd

from preplab.newdata.shapes import Shapes
from preplab.reading.amounts import Amounts
from preplab.reading.cells import to_text
from preplab.reading.columns import Column
from preplab.reading.dates import century_note, order_of, read_dates
from preplab.reading.delimited import Delimited
from preplab.reading.grid import Grid, Layout
from preplab.reading.judgement import FileConventions, Reading, outweighs
from preplab.reading.numbers import (
    PER_CENT_SIGNS,
    decimal_evidence,
    guess_decimal,
    guess_note,
    is_whole,
    read_numbers,
)
from preplab.reading.options import ColumnOptions, Decimal, Note, ReadOptions
from preplab.reading.percentages import Reach, as_trained_without_signs, in_per_cent
from preplab.reading.quantities import read_in_unit
from preplab.reading.table import conventions_of
from preplab.reading.unit_cells import split_suffix
from preplab.runtime.words import listing, quote

HEAD_ROWS = 1000


@dataclass(frozen=True)
class Dialect:
    """What a file shows of its origin. Only delimited text has a separator."""

    separator: str | None
    conventions: FileConventions

    @classmethod
    def of(cls, layout: Layout, head: pd.DataFrame) -> Self:
        separator = layout.format.separator if isinstance(layout.format, Delimited) else None
        return cls(separator, conventions_of(Grid(head, layout), ReadOptions()))

    def resembles(self, trained: Dialect) -> bool:
        mark = self.conventions.decimal
        return self.separator == trained.separator and mark in (None, trained.conventions.decimal)


@dataclass(frozen=True)
class TrainedColumn:
    """`stated` are the recipe's options for it.

    `fractions` says that it had a decimal mark at all, and `largest` is its largest number's size.
    """

    column: Column
    stated: ColumnOptions
    fractions: bool
    largest: float

    @classmethod
    def of(cls, column: Column, stated: ColumnOptions, values: pd.Series) -> Self:
        if column.type != "number":
            return cls(column, stated, False, 0)
        return cls(column, stated, not is_whole(values), max(values.max(), -values.min()))

    @property
    def mark(self) -> Decimal:
        return self.column.convert.keywords.get("decimal", ".")

    @property
    def missing(self) -> list[str]:
        return self.column.convert.keywords.get("missing", [])


@dataclass(frozen=True)
class Retyper:
    """One new file. `stated` are the options for it, and `recipe` the training file's.

    `alike` says that both files have one dialect, so that what held there holds here.
    """

    dialect: Dialect
    alike: bool
    stated: ReadOptions
    recipe: ReadOptions

    def column(self, trained: TrainedColumn, shapes: Shapes) -> Column:
        if not shapes.rows:
            return replace(trained.column, notes=())
        read = self._dates if trained.column.type == "date" else self._numbers
        reading = read(trained, shapes)
        notes = [note for note in reading.notes if note not in reading.stray_notes]
        notes += [Note(f"read {quote(mark)} as a gap") for mark in reading.markers]
        return replace(trained.column, convert=reading.convert, notes=tuple(notes))

    def _dates(self, trained: TrainedColumn, shapes: Shapes) -> Reading:
        order = order_of(trained.column.convert) or self.recipe.date_order
        settled = order if self.alike and self.recipe.date_order else None
        conventions = replace(
            self.dialect.conventions,
            date_order=self.stated.date_order or settled,
            likely_date_order=self.stated.date_order or order,
        )
        column = trained.column
        stated = ColumnOptions.model_construct(
            missing=trained.missing, utc=trained.stated.utc, latest_year=column.latest_year
        )
        reading = read_dates(shapes.examples, stated, conventions)
        if not trained.stated.latest_year and column.latest_year:  # The century is still a guess.
            guess = century_note(column.latest_year)
            reading.notes = [replace(n, doubt=n.doubt or n == guess) for n in reading.notes]
        return reading

    def _numbers(self, trained: TrainedColumn, shapes: Shapes) -> Reading:
        mark, notes = self._decimal_mark(trained, shapes)
        column, examples = trained.column, shapes.examples
        stated = ColumnOptions(type="number", decimal=mark, missing=trained.missing)
        if column.unit not in (None, "%"):
            reading = self._in_trained_unit(trained, examples, stated)
        else:
            look = [cell.strip() for cell in shapes.first.values()]
            reading = read_numbers(examples, look, stated, self.dialect.conventions)
            notes += _keep_scale(trained, shapes.reach, reading)
        if column.currencies and (others := set(reading.currencies) - set(column.currencies)):
            had = f"where the training file had {listing(column.currencies)}"
            notes.append(Note(f"has {listing(sorted(others))} {had}, and was not converted", True))
        reading.notes += notes
        return reading

    def _in_trained_unit(
        self, trained: TrainedColumn, examples: pd.Series, stated: ColumnOptions
    ) -> Reading:
        """In the training file's unit, and by its clock if it needed one."""
        given = trained.column.convert.keywords
        stated = stated.model_copy(update={"clock": given.get("clock")})
        amounts = Amounts.of(examples, trained.missing)
        return read_in_unit(examples, amounts, given["unit"], stated, self.dialect.conventions)

    def _decimal_mark(self, trained: TrainedColumn, shapes: Shapes) -> tuple[Decimal, list[Note]]:
        needs: Counter[str | None] = Counter()
        for shape, rows in shapes.rows.items():
            needs[_mark_needed(shape)] += rows
        usual = self.stated.decimal or trained.mark
        rival: Decimal = "," if usual == "." else "."
        if self.alike and trained.stated.decimal and not self.stated.decimal:
            return trained.stated.decimal, []
        if needs[usual] or needs[rival]:
            beats = outweighs if self.alike else operator.gt
            mark: Decimal | None = rival if beats(needs[rival], needs[usual]) else usual
            sure = not (needs[usual] and needs[rival])
        else:
            mark, sure = self._unsettled_mark(trained)
        cell = next((c for shape, c in shapes.first.items() if _mark_needed(shape) == "either"), "")
        if sure or not cell:
            return mark or ".", []
        likely = "," if trained.mark == "," else self.dialect.conventions.likely_decimal
        mark = mark or guess_decimal(cell, FileConventions(likely_decimal=likely))
        return mark, [guess_note(split_suffix(to_text(pd.Series([cell])))[0][0], mark)]

    def _unsettled_mark(self, trained: TrainedColumn) -> tuple[Decimal | None, bool]:
        """For a column in which no cell needs one mark: the mark, and whether it is sure."""
        shown = self.dialect.conventions.decimal
        had_mark = self.alike and (trained.fractions or trained.mark == ",")
        if self.stated.decimal:
            return self.stated.decimal, True
        if self.alike and self.recipe.decimal:
            return trained.mark if had_mark else self.recipe.decimal, True
        if had_mark and self.dialect.separator:  # Elsewhere most numbers are not typed by hand.
            return trained.mark, trained.mark in (shown, self.dialect.conventions.likely_decimal)
        return shown, shown is not None


def _keep_scale(trained: TrainedColumn, reach: Reach, reading: Reading) -> list[Note]:
    """Give a reading the training file's scale, where either file has per cent signs."""
    column, stated, given = trained.column, trained.stated.plain_percent, reading.convert.keywords
    if column.unit == "%":
        known = Reach(column.largest_percentage or trained.largest, reach.plain)
        reading.convert, notes = in_per_cent(known, stated, given)
    elif reach.signed:
        known = Reach(reach.signed, trained.largest)
        reading.convert, notes = as_trained_without_signs(known, stated, given)
        reading.notes = [note for note in reading.notes if note != PER_CENT_SIGNS]
    else:
        notes = []
    return notes


@lru_cache(2**16)
def _mark_needed(shape: str) -> str | None:
    """The only decimal mark that reads such a cell, or `either` if each gives another number."""
    if "1" not in shape or not {".", ","} & set(shape):
        return None
    mark, twofold = decimal_evidence(split_suffix(to_text(pd.Series([shape])))[0])
    return "either" if len(twofold) else mark


def reads_alike(first: partial, second: partial) -> bool:
    """Whether two converters give the same values. No date fits two formats of one order."""

    def decisions(convert: partial) -> tuple:
        return convert.func, convert.keywords | {
            "formats": set(convert.keywords.get("formats", ()))
        }

    return decisions(first) == decisions(second)
