"""Settings that leave a recipe are kept, and come back when their step or method does."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from pydantic import RootModel, TypeAdapter, ValidationError

from preplab.recipe.schema import Recipe, as_data
from preplab.runtime.errors import PrepError
from preplab.runtime.settings import Settings
from preplab.runtime.words import quote
from preplab.steps.base import Method, Path


class Remembered(RootModel[dict[str, dict[str, Any]]]):
    """For each path, the last value of each kind that stood there, the latest last.

    A kind is a method, or for a plain number its type: `0.05` is kept when `auto` replaces it.
    """

    root: dict[str, dict[str, Any]] = {}

    def after(self, old: Recipe, new: Recipe) -> Remembered:
        """With everything added that this change takes out of the recipe."""
        kept = dict(self.root)
        for path, value in _replaced(old, new, ()):
            key, kind = json.dumps(path), _kind(value)
            others = {name: data for name, data in kept.get(key, {}).items() if name != kind}
            kept[key] = others | {kind: as_data(value)}
        return Remembered(kept)

    def at(self, path: Path) -> dict[str, Any]:
        """The values by kind, the latest first."""
        return dict(reversed(self.root.get(json.dumps(path), {}).items()))

    def recall(self, recipe: Recipe, path: Path, default: Any, kinds: Sequence[str] = ()) -> Any:
        """The latest value at a path that the recipe would accept, of any kind or one of these."""
        for kind, value in self.at(path).items():
            if not kinds or kind in kinds:
                with suppress(PrepError):
                    recipe.edit({path: value})
                    return value
        return default

    def methods(self, path: Path, family: Sequence[type[Method]]) -> list[Method]:
        """The methods that stood at a path, the latest first."""
        kinds, found = {method_name(kind): kind for kind in family}, []
        for name, data in self.at(path).items():
            with suppress(KeyError, ValidationError):
                found.append(kinds[name].model_validate(data))
        return found


def method_name(kind: type[Method]) -> str:
    return kind.model_fields["method"].default


def _kind(value: Any) -> str:
    return value.method if isinstance(value, Method) else type(value).__name__


def _members(value: Any) -> dict[str, Any]:
    return dict(value) if isinstance(value, Settings | dict) else {}


def _replaced(old: Any, new: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if isinstance(old, Settings | int | float) and _kind(old) != _kind(new):
        yield path, old
    successors = _members(new)
    for name, member in _members(old).items():
        yield from _replaced(member, successors.get(name), (*path, name))


def change_method(
    current: Method, kind: type[Method], earlier: Sequence[Method], start: Mapping[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    """The settings for another method, and a sentence for each that it cannot take over.

    Each setting comes from the latest method that had it. `start` stands in where none had, and
    for a value that the new method refuses.
    """
    settings, changes = {"method": method_name(kind)}, []
    for name, field in kind.model_fields.items():
        if name == "method":
            continue
        holders = [method for method in (current, *earlier) if _shares(type(method), kind, name)]
        refused = _shares(type(current), kind, name) and not _accepts(kind, name, current)
        usable = [method for method in holders if _accepts(kind, name, method)]
        if usable and not (refused and name in start):
            settings[name] = as_data(getattr(_last_free_choice(usable, kind, name), name))
        elif name in start:
            settings[name] = start[name]
        if refused:
            changes.append(
                f"{kind.title} does not offer {quote(getattr(current, name))}, so "
                f"**{field.title or name}** is now {quote(settings.get(name, field.default))}."
            )
    return settings, changes


def _shares(one: type[Method], other: type[Method], name: str) -> bool:
    """A setting is the same if it has the same label: a group column is no time column."""
    fields = one.model_fields
    return name in fields and fields[name].title == other.model_fields[name].title


def _accepts(kind: type[Method], name: str, holder: Method) -> bool:
    try:
        adapter: TypeAdapter = TypeAdapter(kind.model_fields[name].rebuild_annotation())
        adapter.validate_python(getattr(holder, name))
    except ValidationError:
        return False
    return True


def _last_free_choice(holders: Sequence[Method], kind: type[Method], name: str) -> Method:
    """The latest holder, unless it could not hold what was chosen when all values were on offer."""
    offer = kind.model_fields[name].annotation
    free = next((m for m in holders if type(m).model_fields[name].annotation == offer), holders[0])
    return holders[0] if _accepts(type(holders[0]), name, free) else free
