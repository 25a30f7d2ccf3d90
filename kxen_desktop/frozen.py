"""This module holds `frozen`, which is `dataclass(frozen=True)` at a quarter of the cost.

Python compiles six methods for each frozen dataclass while importing it, and a start imports about
250 of them. Here only `__init__` is compiled.
"""

from dataclasses import FrozenInstanceError, dataclass, field, fields
from operator import attrgetter
from reprlib import recursive_repr
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: type[T]) -> type[T]:
    cls.__doc__ = cls.__doc__ or cls.__name__  # Or `dataclass` spends time on writing one.
    made: Any = dataclass(cls, eq=False, repr=False)
    key = attrgetter("__class__", *(it.name for it in fields(made) if it.compare))

    def equals(self: object, other: object) -> Any:
        return key(self) == key(other) if type(other) is type(self) else NotImplemented

    methods = {
        "__eq__": equals,
        "__hash__": lambda self: hash(key(self)),
        "__repr__": _describe,
        "__setattr__": _set_once,
        "__delattr__": _refuse,
    }
    for name, method in methods.items():
        if vars(cls).get(name) is None:
            setattr(cls, name, method)
    return cls


@recursive_repr()
def _describe(self: Any) -> str:
    shown = (f"{it.name}={getattr(self, it.name)!r}" for it in fields(self) if it.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"


def _set_once(self: Any, name: str, value: object) -> None:
    if name in (held := self.__dict__) or name not in self.__dataclass_fields__:
        _refuse(self, name)
    held[name] = value


def _refuse(self: object, name: str) -> None:
    raise FrozenInstanceError(name)
