"""Plain values: data classes that are compared by their fields, and never changed."""

from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def value_class(cls: type[T]) -> type[T]:
    """`dataclass(frozen=True)` compiles six methods a class, which was a tenth of the start.

    This compiles one and shares the rest, so it is mypy that forbids a change.
    """
    made: Any = dataclass(eq=False, repr=False)(cls)
    made._compared = attrgetter("__class__", *(it.name for it in fields(made) if it.compare))
    made.__eq__, made.__hash__, made.__repr__ = _equals, _hash, _spelt_out
    return cls


def _equals(self: Any, other: object) -> bool:
    compared = self._compared
    return type(other) is type(self) and bool(compared(self) == compared(other))


def _hash(self: Any) -> int:
    return hash(self._compared(self))


def _spelt_out(self: Any) -> str:
    shown = (f"{it.name}={getattr(self, it.name)!r}" for it in fields(self) if it.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"
