"""How to read one new file, and how that changes once more of it has been seen."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from preplab.newdata.retyping import Retyper, reads_alike
from preplab.newdata.shapes import Shapes
from preplab.reading.columns import Column
from preplab.reading.grid import Layout
from preplab.reading.options import Note
from preplab.reading.table import column_notes
from preplab.runtime.words import listing
from preplab.stats.drift import Drift


@dataclass
class Seen:
    """What a pass found in a file or a part of it. `valued` are the columns with any value."""

    drift: Drift = field(default_factory=Drift)
    shapes: dict[str, Shapes] = field(default_factory=lambda: defaultdict(Shapes))
    valued: set[str] = field(default_factory=set)
    notes: list[Note] = field(default_factory=list)

    def add(self, other: Seen) -> None:
        self.drift.add(other.drift)
        for name, shapes in other.shapes.items():
            self.shapes[name].add(shapes)
        self.valued |= other.valued
        self.notes += [note for note in other.notes if note not in self.notes]


@dataclass(frozen=True)
class Plan:
    """`names` gives each training column's name in the file."""

    name: str
    layout: Layout
    names: dict[str, str]
    columns: dict[str, Column]
    retyper: Retyper

    @property
    def notes(self) -> list[Note]:
        respelled = [name for name, found in self.names.items() if name != found]
        notes = [Note(f"Matched {listing(respelled)} despite letter case or spaces.")]
        return [*(notes if respelled else []), *column_notes(self.columns.values())]

    def with_text(self, names: Collection[str]) -> Plan:
        """Carry these columns as text, whether this file has them or not."""
        why = (Note("carried as text, as the training file's type would lose some values"),)
        text = {name: Column.undetected(name, "text", why) for name in names}
        return replace(self, columns=self.columns | text)

    def reads_like(self, other: Plan) -> bool:
        return all(
            reads_alike(column.convert, other.columns[name].convert)
            for name, column in self.columns.items()
        )
