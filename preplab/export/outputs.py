"""What a user should know about the finished data before taking it."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from preplab.engine.readiness import obstacles
from preplab.engine.run import Run
from preplab.export.tables import count_formulas
from preplab.runtime.words import count, listing


@dataclass(frozen=True)
class Outputs:
    sizes: str
    cells: int
    formulas: int
    obstacles: list[str]

    @property
    def obstacle(self) -> str:
        reasons = "; ".join(self.obstacles)
        return f"Most models will refuse this data: {reasons}." if reasons else ""

    def cautions(self, form: str) -> list[str]:
        cautions = [self.obstacle] if self.obstacles else []
        if self.formulas and form == "csv":
            cautions.append(
                "In CSV, an apostrophe goes before "
                f"{count(self.formulas, 'cell or name', 'cells or names')} "
                "that a spreadsheet would run as a formula. Parquet and Excel keep the text exact."
            )
        return cautions


def describe_outputs(run: Run, parts: Mapping[str, pd.DataFrame] | None = None) -> Outputs:
    parts = parts or run.outputs()
    sizes = [
        f"{name.title()}: **{len(part):,} × {part.shape[1]:,}**" for name, part in parts.items()
    ]
    carried = (
        f" · carried along, and not for a model: {listing(kept, 3)}"
        if (kept := run.roles.kept)
        else ""
    )
    return Outputs(
        " · ".join(sizes) + carried,
        sum(part.size for part in parts.values()),
        sum(map(count_formulas, parts.values())),
        obstacles(*(part.drop(columns=run.roles.carried) for part in parts.values())),
    )
