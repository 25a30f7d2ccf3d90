"""A wait that timed out says what its condition was, and what the condition saw."""

import inspect
import sys
from contextlib import suppress

_MOST_CHARACTERS = 600


def short(value):
    text = repr(value)
    half = _MOST_CHARACTERS // 2
    return text if len(text) <= _MOST_CHARACTERS else f"{text[:half]} … {text[-half:]}"


def what_it_saw(condition):
    """The condition is tried once more, and what each of its own calls returns is noted."""
    code = getattr(condition, "__code__", None)
    lines, wording = [], repr(condition)

    def note(frame, event, value):
        if event == "return" and frame.f_back and frame.f_back.f_code is code:
            lines.append(f"{frame.f_code.co_qualname} gave {short(value)}")

    with suppress(OSError, TypeError):
        wording = " ".join(inspect.getsource(condition).split())
    with suppress(TypeError, ValueError):
        named = inspect.getclosurevars(condition).nonlocals
        lines += [f"{name} = {short(value)}" for name, value in named.items()]
    before = sys.getprofile()
    sys.setprofile(note)
    try:
        result = condition()
    finally:
        sys.setprofile(before)
    return "\n  ".join([wording, *lines[:30], f"the condition gave {short(result)}"])
