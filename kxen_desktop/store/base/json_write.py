"""Write JSON byte for byte as kxen does.

The standard encoder cannot be told how to spell floats, and the message cursor depends on it.
"""

import math
from collections.abc import Callable, Iterator
from decimal import Decimal
from enum import Enum, auto
from functools import cache
from json.encoder import encode_basestring
from typing import Any

from pydantic import BaseModel

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid


class Fields(Enum):
    """Which fields of a record are written."""

    ALL = auto()
    KNOWN = auto()  # Without unknown ones, as kxen would write the record back.
    AS_READ = auto()  # Without the defaults that an older record never had.


def compact(value: object, fields: Fields = Fields.ALL) -> bytes:
    return _utf8(_encode(value, fields, ""))


def pretty(value: object) -> bytes:
    return _utf8(_encode(value, Fields.ALL, "\n"))


def spell_float(number: float) -> str:
    if not math.isfinite(number):
        raise Invalid(tr("A number that is infinite or not a number cannot be stored."))
    text = repr(number)
    digits, _, exponent = text.partition("e")
    if not exponent:
        return text
    if int(exponent) == -5:
        return format(Decimal(text), "f")
    return f"{digits}e{int(exponent):+d}"


def _utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        raise Invalid(tr("Text that is not valid Unicode cannot be stored.")) from None


def _encode(value: object, fields: Fields, newline: str) -> str:
    """`newline` is empty for compact output, else a line break and the present indent."""
    if isinstance(value, str):
        return encode_basestring(value)
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return str(value)
    if isinstance(value, float):
        return spell_float(value)
    inner = newline and newline + "  "
    if isinstance(value, list | tuple):
        opening, closing = "[]"
        items = [_encode(item, fields, inner) for item in value]
    elif isinstance(value, dict | BaseModel):
        opening, closing = "{}"
        pairs = value.items() if isinstance(value, dict) else _record_items(value, fields)
        colon = ": " if newline else ":"
        items = [encode_basestring(k) + colon + _encode(v, fields, inner) for k, v in pairs]
    else:
        raise TypeError(f"{type(value).__name__} has no JSON form")  # English
    if not items:
        return opening + closing
    return opening + inner + ("," + inner).join(items) + newline + closing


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
