"""Ways to turn dates into numbers."""

from typing import Literal

from sklearn.preprocessing import FunctionTransformer

from preplab.portable.encoding import (
    cyclic_date_parts,
    date_part_names,
    date_parts,
)
from preplab.runtime.settings import option
from preplab.steps.base import Method
from preplab.steps.inputs import StepInput

DatePart = Literal["year", "month", "day", "weekday", "hour", "minute"]


class DateEncoder(Method):
    """A way to turn dates into numbers."""


class IntoParts(DateEncoder):
    """Year, month, day and weekday as numbers, and the hour if the dates have times."""

    method: Literal["parts"] = "parts"
    title = "Date parts"
    formula = r"\text{cyclic: } \sin(2\pi x / \text{period}),\ \cos(2\pi x / \text{period})"
    cyclic: bool = option(False, "Cyclic", "Sine and cosine, so that December is next to January.")
    parts: list[DatePart] | None = option(
        None, "Parts", "Default: as the dates need.", more=True, min_length=1
    )

    def estimator(self, data: StepInput) -> FunctionTransformer:
        timed = any(column.dt.hour.any() for _, column in data.table.items())
        usual = ["year", "month", "day", "weekday", *(["hour"] if timed else [])]
        return FunctionTransformer(
            cyclic_date_parts if self.cyclic else date_parts,
            feature_names_out=date_part_names,
            kw_args={"parts": tuple(dict.fromkeys(self.parts or usual))},
        )


class KeepDates(DateEncoder):
    """Leave the dates as they are."""

    method: Literal["none"] = "none"
    title = "Leave as dates"

    def estimator(self, data: StepInput) -> None:
        return None
