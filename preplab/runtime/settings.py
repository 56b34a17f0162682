"""The base of everything that a recipe holds."""

from collections.abc import Iterator
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, Discriminator, Field, GetPydanticSchema


class Settings(BaseModel):
    """Frozen, validated settings. A field's title and description are its label and help."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def option(default: Any, title: str, help: str, *, more: bool = False, **rules: Any) -> Any:
    """A setting that pages show. With `more`, it goes under "More options"."""
    return Field(default, title=title, description=help, json_schema_extra={"more": more}, **rules)


def alternatives(annotation: Any) -> Iterator[Any]:
    """The types that a field accepts."""
    if get_origin(annotation) in (Union, UnionType):
        for member in get_args(annotation):
            yield from alternatives(member)
    elif get_origin(annotation) is Annotated:
        yield from alternatives(get_args(annotation)[0])
    else:
        yield annotation


def _any_subclass(family: type, handler: Any) -> Any:
    members: Any = Union[tuple(family.__subclasses__())]  # noqa: UP007
    return handler.generate_schema(Annotated[members, Discriminator("method")])


# `Annotated[Scaler, ANY_METHOD]` accepts every direct subclass of Scaler, told apart by `method`.
ANY_METHOD = GetPydanticSchema(_any_subclass)


def usually(method: str) -> BeforeValidator:
    """Beside ANY_METHOD, the method that holds when none is named."""
    return BeforeValidator(
        lambda value: {"method": method, **value} if isinstance(value, dict) else value
    )
