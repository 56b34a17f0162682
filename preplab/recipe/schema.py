"""The recipe: the settings of all steps, frozen and validated, to and from JSON."""

import json
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError

from preplab.reading.options import ColumnOptions, ReadOptions
from preplab.reading.table import UNSTATED
from preplab.recipe.faults import explain
from preplab.recipe.migrations import VERSION, migrated
from preplab.runtime.errors import PrepError
from preplab.runtime.settings import ANY_METHOD, Settings, option, usually
from preplab.runtime.words import quote
from preplab.steps.base import Path
from preplab.steps.derive import MOST_DERIVED_COLUMNS, DerivedColumn
from preplab.steps.registry import STEPS, Steps
from preplab.steps.split import Split, Target
from preplab.steps.table_actions import RowFilter

MOST_RECIPE_BYTES = 20_000_000
Edits = Mapping[Any, Any]  # New values by path.


class _Remove:
    """As the value of an edit, takes the setting out, so that its default holds."""


REMOVE = _Remove()


class DataSettings(Settings):
    """What the Data and Derive pages set."""

    version: Literal[2] = Field(description="The format's version.")
    seed: int = option(42, "Seed", "Fixes everything random.", ge=0, lt=2**32)
    read: ReadOptions = Field(ReadOptions(), description="How to read the training file.")
    columns: dict[str, ColumnOptions] = Field({}, description="Types, roles and gaps by column.")
    derive: list[DerivedColumn] = Field(
        [], max_length=MOST_DERIVED_COLUMNS, description="New columns, by formula."
    )
    filter: list[RowFilter] = Field([], max_length=200, description="Rules that drop rows.")
    target: Target | None = Field(None, description="What a model would predict.")
    drop_duplicates: bool = option(
        False, "Drop duplicate rows", "Before the split, so no row is on both sides."
    )
    split: Annotated[Split, ANY_METHOD, usually("random")] | None = Field(
        None, description="How to hold out test rows."
    )


class Recipe(Steps, DataSettings):
    @classmethod
    def of(cls, **settings: Any) -> Self:
        return cls.checked({"version": VERSION, **settings})

    @classmethod
    def checked(cls, data: Any, by_label: bool = False) -> Self:
        version = data.get("version") if isinstance(data, dict) else None
        if isinstance(version, int) and version > VERSION:
            raise PrepError(
                f"This recipe has format version {version}, and this PrepLab knows {VERSION}. "
                "Upgrade PrepLab."
            )
        data = migrated(data)
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise PrepError(explain(error, data, by_label)) from None

    @classmethod
    def from_json(cls, text: bytes | str) -> Self:
        if len(text) > MOST_RECIPE_BYTES:
            raise PrepError("This file is far too large to be a recipe. Choose a `recipe.json`.")
        try:
            data = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise PrepError(f"The recipe is not valid JSON: {quote(error, 160)}.") from None
        return cls.checked(data)

    def to_dict(self) -> dict[str, Any]:
        """Every chosen value is written out, so that a changed default cannot change a recipe."""
        data = as_data(self)
        data["read"] = self.read.model_dump(exclude_defaults=True)
        data["columns"] = {n: c.model_dump(exclude_defaults=True) for n, c in self.columns.items()}
        return {key: value for key, value in data.items() if value not in (None, [])}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, ensure_ascii=False) + "\n"

    def at(self, path: Path) -> Any:
        """The setting at a path that is not known in advance, or None if it is not set."""
        value: Any = self
        for key in path:
            if value is not None:
                value = value.get(key) if isinstance(value, dict) else getattr(value, key)
        return value

    def column(self, name: str) -> ColumnOptions:
        return self.columns.get(name, UNSTATED)

    @property
    def file_columns(self) -> dict[str, ColumnOptions]:
        """The options for the columns that are read, and not derived."""
        derived = {column.name for column in self.derive}
        return {name: options for name, options in self.columns.items() if name not in derived}

    def with_step(self, name: str) -> Self:
        """A copy in which a step is on, with its starting settings if it was off."""
        return self if self.step(name) else self.edit({(name,): STEPS[name].starter})

    def without_steps(self) -> Self:
        return self.edit({(step,): REMOVE for step in STEPS})

    def edit(self, edits: Edits) -> Self:
        """A copy with the settings at these paths replaced."""
        data = self.to_dict()
        for (*parents, last), value in edits.items():
            holder = data
            for key in parents:
                if holder.get(key) is None and value is not REMOVE:
                    holder[key] = {}
                holder = holder[key] if holder.get(key) is not None else {}
            if value is REMOVE:
                holder.pop(last, None)
            else:
                holder[last] = json.loads(json.dumps(value, default=as_data))
        return self.checked(data, by_label=True)


def as_data(value: Any) -> Any:
    """Settings as JSON would hold them, with the fields of their own subclass."""
    if isinstance(value, Settings):
        return value.model_dump(mode="json", serialize_as_any=True)
    return value
