"""Encode: turn categories, text and dates into numbers."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from preplab.reading.options import ColumnType
from preplab.runtime.settings import ANY_METHOD
from preplab.steps.base import Action, Mention, Step, describe_methods, grouped
from preplab.steps.category_encoders import Encoder, Ordinal, RankingRoute
from preplab.steps.date_encoders import DateEncoder, IntoParts
from preplab.steps.inputs import StepInput
from preplab.steps.operations import Operation
from preplab.steps.routes import Route
from preplab.steps.text_encoders import Tfidf


class NoEncoding(Encoder):
    """Leave the levels as text, for a model that accepts them."""

    method: Literal["none"] = "none"
    title = "Leave as text"

    def estimator(self, data: StepInput) -> None:
        return None


AnyEncoder = Annotated[Encoder, ANY_METHOD]


class Encode(Step):
    purpose = "Models need numbers. Turn levels and dates into them."
    changes = "columns"
    only_for = {"dates": "date", "text": "text"}
    default: AnyEncoder = Field(NoEncoding(), description="The default for categories.")
    dates: Annotated[DateEncoder, ANY_METHOD] = Field(IntoParts(), description="For all dates.")
    text: AnyEncoder | None = Field(
        Tfidf(),
        description="The default for text. With null, text counts as categories.",
    )
    columns: dict[str, AnyEncoder] = Field(
        {}, description="Methods for single categories or texts."
    )

    def method_for(self, name: str, kind: ColumnType = "category") -> Encoder:
        return self.columns.get(name, (kind == "text" and self.text) or self.default)

    def actions(self) -> list[Action]:
        return [Operation("encode", "Turn categories, dates and text into numbers.", self._routes)]

    def _routes(self, data: StepInput) -> list[Route]:
        names = [*data.sources("category"), *data.sources("text")]
        methods = {name: self.method_for(name, data.types[name]) for name in names}
        ranked = {name: method for name, method in methods.items() if isinstance(method, Ordinal)}
        wide: list[Route] = []
        narrow = RankingRoute.of(ranked, data)
        for method, names in grouped({n: m for n, m in methods.items() if n not in ranked}):
            (wide if method.widens else narrow).extend(method.routes(data.only(names)))
        return [*wide, *self.dates.routes(data.only(data.sources("date"))), *narrow]

    def mentions(self) -> Iterator[Mention]:
        return (Mention(("columns", name), name, ("category",)) for name in self.columns)

    def describe(self) -> str:
        return describe_methods([self.default], self.columns)
