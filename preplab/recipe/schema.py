"""The recipe: the settings of all steps, frozen and validated, to and from JSON."""

import difflib
import json
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationError

from preplab.reading.options import ColumnOptions, ReadOptions
from preplab.runtime.errors import PrepError
from preplab.runtime.settings import ANY_METHOD, Settings, option
from preplab.runtime.words import quote
from preplab.steps.encode import Encode
from preplab.steps.impute import Impute
from preplab.steps.outliers import Detector
from preplab.steps.pca import Pca
from preplab.steps.scale import Scale
from preplab.steps.select import Select
from preplab.steps.split import Split, Target

VERSION = 1
MOST_RECIPE_BYTES = 20_000_000
Path = tuple[str, ...]
Edits = Mapping[Any, Any]  # New values by path.

STEPS = {
    "outliers": "Outliers",
    "impute": "Impute",
    "encode": "Encode",
    "select": "Select",
    "scale": "Scale",
    "pca": "PCA",
}
# What a step does when it is first turned on.
STARTERS: dict[str, dict[str, Any]] = {
    "outliers": {"method": "isolation_forest"},
    "impute": {"numbers": {"method": "median"}, "categories": {"method": "most_frequent"}},
    "encode": {"default": {"method": "one_hot"}},
    "select": {"variance": {}, "vif": {}},
    "scale": {"default": {"method": "standard"}},
    "pca": {"variance": 0.95},
}


class _Remove:
    """As the value of an edit, takes the setting out, so that its default holds."""


REMOVE = _Remove()


def _usually(method: str) -> BeforeValidator:
    return BeforeValidator(
        lambda value: {"method": method, **value} if isinstance(value, dict) else value
    )


class Recipe(Settings):
    version: Literal[1] = Field(description="The format's version.")
    seed: int = option(42, "Seed", "Fixes everything random.", ge=0, lt=2**32)
    read: ReadOptions = Field(ReadOptions(), description="How to read the training file.")
    columns: dict[str, ColumnOptions] = Field({}, description="Types, roles and gaps by column.")
    target: Target | None = Field(None, description="What a model would predict.")
    drop_duplicates: bool = option(
        False, "Drop duplicate rows", "Before the split, so no row is on both sides."
    )
    split: Annotated[Split, ANY_METHOD, _usually("random")] | None = Field(
        None, description="How to hold out test rows."
    )
    outliers: Annotated[Detector, ANY_METHOD, _usually("isolation_forest")] | None = Field(
        None, description="Step 1."
    )
    impute: Impute | None = Field(None, description="Step 2.")
    encode: Encode | None = Field(None, description="Step 3.")
    select: Select | None = Field(None, description="Step 4.")
    scale: Scale | None = Field(None, description="Step 5.")
    pca: Pca | None = Field(None, description="Step 6.")

    @classmethod
    def of(cls, **settings: Any) -> Self:
        return cls.checked({"version": VERSION, **settings})

    @classmethod
    def checked(cls, data: Any) -> Self:
        version = data.get("version") if isinstance(data, dict) else None
        if isinstance(version, int) and version > VERSION:
            raise PrepError(
                f"This recipe has format version {version}, and this PrepLab knows {VERSION}. "
                "Upgrade PrepLab."
            )
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise PrepError(_explain(error, data)) from None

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
        data = self.model_dump(mode="json", serialize_as_any=True)
        data["read"] = self.read.model_dump(exclude_defaults=True)
        data["columns"] = {n: c.model_dump(exclude_defaults=True) for n, c in self.columns.items()}
        return {key: value for key, value in data.items() if value is not None}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, ensure_ascii=False) + "\n"

    def at(self, path: Path) -> Any:
        """The setting at a path such as `("scale", "default")`, or None."""
        value: Any = self
        for key in path:
            value = value.get(key) if isinstance(value, dict) else getattr(value, key, None)
        return value

    def without_steps(self) -> Self:
        return self.edit({(step,): REMOVE for step in STEPS})

    def edit(self, edits: Edits) -> Self:
        """A copy with the settings at these paths replaced."""
        data = self.to_dict()
        for (*parents, last), value in edits.items():
            holder = data
            for key in parents:
                if holder.get(key) is None:
                    holder[key] = {}
                holder = holder[key]
            if value is REMOVE:
                holder.pop(last, None)
            else:
                holder[last] = json.loads(json.dumps(value, default=_as_data))
        return self.checked(data)


def _as_data(settings: Settings) -> dict[str, Any]:
    return settings.model_dump(mode="json", serialize_as_any=True)


def _explain(error: ValidationError, data: Any) -> str:
    faults: dict[str, str] = {}
    for fault in error.errors():
        place = _place(fault["loc"], data, keep_last=fault["type"] == "missing")
        where = quote(".".join(place)) if place else "The recipe"
        context = fault.get("ctx", {})
        match fault["type"]:
            case "extra_forbidden":
                close = difflib.get_close_matches(place[-1], _all_keys(Settings), 1)
                text = "is no known setting" + (
                    f". Did you mean {quote(close[0])}?" if close else ""
                )
            case "missing":
                text = "is required"
            case "union_tag_not_found":
                text = "needs a `method`"
            case "union_tag_invalid":
                text = (
                    f"has no method {quote(context['tag'])}. Choose from {context['expected_tags']}"
                )
            case "value_error":
                text = str(context["error"])
            case "model_type" | "model_attributes_type" | "dict_type":
                text = "should be a JSON object"
            case _:
                text = (
                    f"is {quote(fault['input'], 40)}, but "
                    f"{fault['msg'][0].lower()}{fault['msg'][1:]}"
                )
        faults.setdefault(where, f"{where} {text}" + ("" if text.endswith("?") else "."))
    return " ".join(list(faults.values())[:5])


def _place(location: Sequence[int | str], data: Any, keep_last: bool) -> list[str]:
    """The keys that lead to a fault, without the names that pydantic gives a union's members."""
    place = []
    for key in location:
        if isinstance(data, dict) and key in data:
            place.append(str(key))
            data = data[key]
    return [*place, str(location[-1])] if keep_last else place


def _all_keys(family: type[Settings]) -> set[str]:
    return set(family.model_fields).union(*map(_all_keys, family.__subclasses__()))
