"""What a user should know about the finished data before taking it."""

from dataclasses import dataclass

from preplab.engine.run import Run
from preplab.export.tables import count_formulas
from preplab.runtime.words import count, listing


@dataclass(frozen=True)
class Outputs:
    sizes: str
    cells: int
    formulas: int
    with_gaps: list[str]
    not_numeric: list[str]

    def cautions(self, form: str) -> list[str]:
        faults = [
            *(
                [f"gaps remain in {listing(self.with_gaps, 3)} (see Impute)"]
                if self.with_gaps
                else []
            ),
            *(
                [f"{listing(self.not_numeric, 3)} are not numbers yet (see Encode)"]
                if self.not_numeric
                else []
            ),
        ]
        cautions = [f"Most models will refuse this data: {'; '.join(faults)}."] if faults else []
        if self.formulas and form == "csv":
            cautions.append(
                "In CSV, an apostrophe goes before "
                f"{count(self.formulas, 'cell or name', 'cells or names')} "
                "that a spreadsheet would run as a formula. Parquet and Excel keep the text exact."
            )
        return cautions


def describe_outputs(run: Run) -> Outputs:
    parts, features = run.outputs(), run.stage().features
    names = run.fitted_recipe().feature_names(features.columns)
    sizes = [
        f"{name.title()}: **{len(part):,} × {part.shape[1]:,}**" for name, part in parts.items()
    ]
    return Outputs(
        " · ".join(sizes),
        sum(part.size for part in parts.values()),
        sum(map(count_formulas, parts.values())),
        [name for name in names if any(part[name].hasnans for part in parts.values())],
        list(features.head(0).select_dtypes(exclude="number")),
    )
