"""The base of everything that a recipe holds."""

from typing import Annotated, Any, Union

from pydantic import BaseModel, ConfigDict, Discriminator, Field, GetPydanticSchema


class Settings(BaseModel):
    """Frozen, validated settings. A field's title and description are its label and help."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def option(default: Any, title: str, help: str, *, more: bool = False, **rules: Any) -> Any:
    """A setting that pages show. With `more`, it goes under "More options"."""
    return Field(default, title=title, description=help, json_schema_extra={"more": more}, **rules)


def _any_subclass(family: type, handler: Any) -> Any:
    members: Any = Union[tuple(family.__subclasses__())]  # noqa: UP007
    return handler.generate_schema(Annotated[members, Discriminator("method")])


# `Annotated[Scaler, ANY_METHOD]` accepts every direct subclass of Scaler, told apart by `method`.
ANY_METHOD = GetPydanticSchema(_any_subclass)
