"""What a recipe can state about reading. Whatever it leaves out is detected."""

import io
from dataclasses import dataclass
from typing import Literal

from pydantic import Field, field_validator

from preplab.runtime.settings import Settings

ColumnType = Literal["number", "category", "date", "text"]
Role = Literal["feature", "keep", "drop"]
ROLE_TITLES = {"feature": "feature", "target": "target", "keep": "carry along", "drop": "drop"}
Decimal = Literal[".", ","]
DateOrder = Literal["day_first", "month_first"]
Clock = Literal["h:mm", "m:ss"]
PlainPercent = Literal["per_cent", "fractions"]

# These count a sheet's own rows, so they mean nothing for another sheet.
SHEET_OPTIONS = ("header_row", "header_rows", "footer_rows")
# A new file has these as the recipe has them, unless they are stated for it.
INHERITED_OPTIONS = ("skip_long_rows", "keep_all_rows", "fill_merged", "quotes")


class ReadOptions(Settings):
    encoding: str | None = Field(None, description="A Python codec name, such as cp1252.")
    separator: str | None = Field(
        None,
        pattern=r"^(?:[\t !#-~]|spaces)$",
        description="The character between values, or `spaces` for any run of spaces and tabs.",
    )
    header_row: int | None = Field(
        None, ge=0, le=10_000, description="The row with the names, from 1. 0 means no header."
    )
    header_rows: int | None = Field(
        None, ge=1, le=10, description="How many rows, from the header row on, make up the names."
    )
    footer_rows: int | None = Field(
        None, ge=0, description="How many rows of notes or totals end the file."
    )
    sheet: str | None = Field(None, description="A workbook's sheet, or a file inside a zip.")
    decimal: Decimal | None = Field(
        None, description="The decimal mark of columns that can be read both ways."
    )
    date_order: DateOrder | None = Field(
        None, description="The order in columns of dates that can be read both ways."
    )
    skip_long_rows: bool = Field(
        False, description="Skip rows with more values than the header, instead of refusing."
    )
    keep_all_rows: bool = Field(
        False,
        description="Keep the rows that look like units, totals, titles, notes or a second table.",
    )
    fill_merged: bool = Field(True, description="Give a merged cell's value to each of its rows.")
    quotes: bool | None = Field(
        None, description="Whether quotation marks enclose values. If not, they are plain text."
    )

    @field_validator("encoding")
    @classmethod
    def _is_text_encoding(cls, name: str | None) -> str | None:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding=name or "utf-8")
        except LookupError:
            raise ValueError("is no known text encoding") from None
        return name


class ColumnOptions(Settings):
    type: ColumnType | None = Field(None, description="What the column holds.")
    role: Role | None = Field(None, description="Prepare it, carry it along, or leave it out.")
    missing: list[str] = Field([], description="Further values that stand for a gap, such as 999.")
    not_missing: list[str] | None = Field(
        None, description="Gap markers that are real levels in this column, such as NA."
    )
    merge: dict[str, str] = Field({}, description="Spellings of a level, and the level they mean.")
    decimal: Decimal | None = Field(None, description="This column's decimal mark.")
    unit: str | None = Field(
        None,
        min_length=1,
        max_length=40,
        description="The unit to give the numbers in, such as kg or h. Others are converted to it.",
    )
    plain_percent: PlainPercent | None = Field(
        None, description="Beside 31%, whether the same share without a sign is 31 or 0.31."
    )
    clock: Clock | None = Field(
        None, description="Whether 3:45 is hours and minutes, or minutes and seconds."
    )
    latest_year: int | None = Field(
        None, ge=1700, le=2200, description="Two-digit years fall in the hundred years up to this."
    )
    utc: bool = Field(
        False, description="Convert times with an offset to UTC, not keep the clock as written."
    )


@dataclass(frozen=True)
class Note:
    """Something that reading skipped, converted or, with `doubt`, had to guess."""

    text: str
    doubt: bool = False
