"""This module holds the base of every stored record, and the formats' shared field types."""

import math
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from kxen_desktop.language import tr
from kxen_desktop.store.base.ids import ID_PATTERN

T = TypeVar("T")

UINT_MAX = 2**64 - 1
_INT_MIN = -(2**63)
_MAX_NESTING = 127  # kxen stops reading at 128 levels.


class Record(BaseModel):
    """A Record writes its fields in the order they are declared.

    Unknown ones are kept, after them.
    """

    model_config = ConfigDict(
        strict=True, frozen=True, extra="allow", hide_input_in_errors=True, defer_build=True
    )


class OwnRecord(Record):
    """An OwnRecord has a format that only Kxen Desktop has.

    One from a newer release is refused, never rewritten.
    """

    version: Literal[1] = 1


def normalise(value: Any, depth: int = 4) -> Any:
    """Return a free-form JSON value as kxen holds it.

    Keys are sorted, and oversized integers become floats.

    `depth` is the value's level in its file; a tool's arguments are at the fourth.
    """
    if isinstance(value, dict | list):
        if depth > _MAX_NESTING:
            raise ValueError(
                tr("is nested more than {max_nesting} levels deep", max_nesting=_MAX_NESTING)
            )
        if isinstance(value, list):
            return [normalise(item, depth + 1) for item in value]
        return {key: normalise(value[key], depth + 1) for key in sorted(value)}
    if isinstance(value, int) and not _INT_MIN <= value <= UINT_MAX:
        value = float(value) if value.bit_length() < 1024 else math.inf
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(tr("holds a number that is out of range"))
    return value


UInt = Annotated[int, Field(ge=0, le=UINT_MAX)]
Id = Annotated[str, Field(pattern=f"^{ID_PATTERN}$")]
FreeForm = Annotated[Any, AfterValidator(normalise)]
OmitNone = Annotated[T | None, Field(exclude_if=lambda value: value is None)]
OmitEmpty = Annotated[T, Field(exclude_if=lambda value: not value)]


class ModelRef(Record):
    provider: str
    model: str
    account: OmitNone[str] = None
