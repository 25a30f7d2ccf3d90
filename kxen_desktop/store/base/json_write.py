"""This module writes JSON byte for byte as kxen does, which the message cursor depends on.

The encoder is pydantic-core's: it is built on serde_json, like kxen's, and spells floats alike.
"""

import math
from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import cache
from typing import Any

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, to_json

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid

_SCALARS = (str, int)


class Fields(Enum):
    """A `Fields` says which fields of a record are written."""

    ALL = auto()
    KNOWN = auto()  # Without unknown ones, as kxen would write the record back.
    AS_READ = auto()  # Without the defaults that an older record never had.


def compact(value: object, fields: Fields = Fields.ALL) -> bytes:
    return _encoded(_plain(value, fields), indent=None)


def pretty(value: object) -> bytes:
    return _encoded(_plain(value, Fields.ALL), indent=2)


def _encoded(value: object, indent: int | None) -> bytes:
    try:
        return to_json(value, indent=indent)
    except PydanticSerializationError as error:
        if "UnicodeEncodeError" in str(error):
            raise Invalid(tr("Text that is not valid Unicode cannot be stored.")) from None
        if not isinstance(value, list | dict):
            raise
    return _encoded_by_items(value, indent)


def _encoded_by_items(value: list[object] | dict[str, object], indent: int | None) -> bytes:
    """On Windows pydantic-core stops at 99 levels, which is fewer than kxen writes."""
    if isinstance(value, list):
        opening, closing, items = b"[", b"]", [_encoded(it, indent) for it in value]
    else:
        opening, closing, colon = b"{", b"}", b": " if indent else b":"
        items = [_encoded(key, None) + colon + _encoded(it, indent) for key, it in value.items()]
    if not indent:
        return opening + b",".join(items) + closing
    lines = (b"\n" + b",\n".join(items)).replace(b"\n", b"\n" + b" " * indent)
    return opening + lines + b"\n" + closing


def _plain(value: object, fields: Fields) -> object:
    """pydantic's own dump would write NaN as null, and cannot leave unknown fields out."""
    if value is None or isinstance(value, _SCALARS):
        return value
    if isinstance(value, float):
        if not math.isfinite(value):
            raise Invalid(tr("A number that is infinite or not a number cannot be stored."))
        return value
    if isinstance(value, list | tuple):
        return [_plain(item, fields) for item in value]
    if isinstance(value, dict | BaseModel):
        pairs = value.items() if isinstance(value, dict) else _record_items(value, fields)
        return {key: _plain(item, fields) for key, item in pairs}
    raise TypeError(f"{type(value).__name__} has no JSON form")  # English


def _record_items(record: BaseModel, fields: Fields) -> Iterator[tuple[str, object]]:
    for name, key, is_omitted in _omission_rules(type(record)):
        value = getattr(record, name)
        if fields is Fields.AS_READ:
            if name in record.model_fields_set:
                yield key, value
        elif is_omitted is None or not is_omitted(value):
            yield key, value
    if fields is not Fields.KNOWN and record.model_extra:
        yield from record.model_extra.items()


@cache
def _omission_rules(shape: type[BaseModel]) -> list[tuple[str, str, Callable[[Any], bool] | None]]:
    return [(name, it.alias or name, it.exclude_if) for name, it in shape.model_fields.items()]
