"""This module ranks by BM25. Chinese has no spaces, so it is read as pairs of characters."""

import math
import re
from collections import Counter
from functools import lru_cache

from kxen_desktop.store.knowledge.concepts import CJK

_UNSPACED = f"{CJK}\u3040-\u30ff"
_PIECES = rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}]+)"  # It is slow to compile.
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ENDING = re.compile(r"(?<=\w{3})(ing|ed|(?<![su])s)$|(?<=\w{3})e$")
_COMMON = frozenset(
    re.findall(
        r"\w+",
        "a an and are as at be but by can do does for from how i if in is it me my of on or please "
        "should so that the this to us we what when which why will with you your",
    )
)
_K1, _B = 1.2, 0.75


def terms_in(text: str) -> list[str]:
    terms: list[str] = []
    for run, word in re.findall(_PIECES, _HUMP.sub(" ", text).casefold()):
        if run:
            terms += [run[at : at + 2] for at in range(max(len(run) - 1, 1))]
        elif word not in _COMMON:
            terms.append(_ENDING.sub("", _ENDING.sub("", word)))
    return terms


_counted = lru_cache(maxsize=8192)(lambda text: Counter(terms_in(text)))


def bm25(query: str, documents: list[str]) -> list[float]:
    """Return each document's score. It is 0 for one that shares no term with the query."""
    wanted, counts = set(terms_in(query)), [_counted(it) for it in documents]
    usual_length = max(sum(it.total() for it in counts), 1) / max(len(counts), 1)
    holders = Counter(term for it in counts for term in wanted & it.keys())
    rarity = {it: math.log(1 + (len(counts) - n + 0.5) / (n + 0.5)) for it, n in holders.items()}

    def score(count: Counter[str]) -> float:
        damping = _K1 * (1 - _B + _B * count.total() / usual_length)
        shared = rarity.keys() & count.keys()
        return sum(rarity[it] * count[it] * (_K1 + 1) / (count[it] + damping) for it in shared)

    return [score(it) for it in counts]
