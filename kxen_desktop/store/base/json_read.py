"""This module reads JSON by kxen's rules. Its errors name the place and never quote the content."""

import json
import re
from collections import Counter
from typing import Any, TypeVar

import jiter
from pydantic import BaseModel, TypeAdapter, ValidationError

from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)

_LONGEST_TAG = 16  # Anything longer may be a key pasted into the wrong place.
_NEGATIVE_ZERO = re.compile(rb"-0(?![^\s,\]}])")


class _WithRepeats(dict[str, Any]):
    repeated: set[str]


def parse_record(shape: type[M], data: bytes) -> M:
    value, has_repeats = _parse(data)
    record = validate_record(shape, value)
    if has_repeats:
        _refuse_repeated_fields(record, value)
    return record


def parse_as(shape: TypeAdapter[T], data: bytes) -> T:
    value, has_repeats = _parse(data)
    try:
        result = shape.validate_python(value)
    except ValidationError as error:
        raise _explained(error) from None
    if has_repeats:
        _refuse_repeated_fields(result, value)
    return result


def validate_as(shape: TypeAdapter[T], value: object) -> T:
    try:
        return shape.validate_python(value)
    except ValidationError as error:
        raise _explained(error) from None


def parse_value(data: bytes) -> Any:
    return _parse(data)[0]


def is_cut_off(data: bytes) -> bool:
    """Say whether `data` is the start of an object, or nothing, with no fault but its early end."""
    try:
        jiter.from_json(data)
    except ValueError as error:
        return data[:1] in b"{" and str(error).startswith("EOF")
    return False


def validate_record(shape: type[M], value: object) -> M:
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        raise _explained(error) from None


def _parse(data: bytes) -> tuple[Any, bool]:
    """Return the value, and whether it came the slow way, which marks repeated keys."""
    try:
        try:
            value = jiter.from_json(data, allow_inf_nan=False, catch_duplicate_keys=True)
            if not _NEGATIVE_ZERO.search(data):
                return value, False
        except ValueError:
            jiter.from_json(data, allow_inf_nan=False)  # Raises unless a repeat was the only fault.
    except ValueError as error:
        raise Invalid(tr("not valid JSON ({error})", error=error)) from None
    return json.loads(data, parse_int=_integer, object_pairs_hook=_object), True


def _integer(digits: str) -> int | float:
    return -0.0 if digits == "-0" else int(digits)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = _WithRepeats(pairs)
    value.repeated = {key for key, uses in Counter(key for key, _ in pairs).items() if uses > 1}
    return value


def _refuse_repeated_fields(parsed: object, raw: Any) -> None:
    """Refuse a known field that appears twice. In a free-form value the last one wins."""
    if isinstance(parsed, BaseModel) and isinstance(raw, _WithRepeats):
        for name in type(parsed).model_fields.keys() & raw.keys():
            if name in raw.repeated:
                raise Invalid(tr("{name}: appears twice", name=name))
            _refuse_repeated_fields(getattr(parsed, name), raw[name])
    elif isinstance(parsed, list) and isinstance(raw, list):
        for item, raw_item in zip(parsed, raw, strict=True):
            _refuse_repeated_fields(item, raw_item)
    elif isinstance(parsed, dict) and isinstance(raw, dict):
        for key, item in parsed.items():
            _refuse_repeated_fields(item, raw.get(key))


def _explained(error: ValidationError) -> Invalid:
    first = error.errors(include_input=False)[0]
    problem = first["msg"].removeprefix("Value error, ").removeprefix("Input ")  # English
    if first["type"] in ("model_type", "model_attributes_type", "dict_type"):
        problem = tr("should be an object")
    elif first["type"] == "extra_forbidden":
        problem = tr("is not allowed here")
    elif first["type"] == "missing":
        problem = tr("is missing")
    elif first["type"] == "union_tag_not_found":
        problem = tr('has no "type"')
    elif first["type"] == "union_tag_invalid":
        tag = first["ctx"]["tag"]
        problem = (
            tr("has the unknown type {tag!r}", tag=tag)
            if len(tag) <= _LONGEST_TAG
            else tr("has an unknown type")
        )
    place = ".".join(str(step) for step in first["loc"])
    invalid = Invalid(
        f"{place}: {problem}" if place else tr("the content {problem}", problem=problem)
    )
    invalid.place = first["loc"]
    return invalid
