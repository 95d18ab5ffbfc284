"""The answers that a fit has already given, and the memory that they take."""

import gc
import sys
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from logit_xl import limits
from logit_xl.arrays import odd_stride

_MOST = 2000  # a report asks several questions about each predictor
_SAMPLE = 20  # parts that are measured, of a thing that has many


def _size(thing: object, seen: set[int]) -> int:
    """Roughly the bytes of all that `thing` holds, but for what has been `seen`."""
    if id(thing) in seen or isinstance(thing, type | ModuleType | FunctionType):
        return 0
    seen.add(id(thing))
    parts = [thing.base] if isinstance(thing, np.ndarray) else gc.get_referents(thing)
    sizes = sorted(_size(part, seen) for part in parts[:: odd_stride(len(parts), _SAMPLE)])
    unmeasured = (len(parts) - len(sizes)) * sizes[len(sizes) // 2] if parts else 0
    return sys.getsizeof(thing) + sum(sizes) + unmeasured


@dataclass(eq=False)
class Answers:
    nbytes: int = 0
    on_growth: Callable[[int], None] = lambda _: None  # for the cache that holds the fit
    _kept: dict[Hashable, tuple[Any, int]] = field(default_factory=dict)  # the least recently used first

    def get(self, question: Hashable, work_out: Callable[[], Any], shared: Iterable[object]) -> Any:
        """The answer, worked out unless it is kept. Other answers, and what is `shared`, are not counted."""
        if kept := self._kept.pop(question, None):
            self._kept[question] = kept
            return kept[0]
        answer = work_out()
        size = _size((question, answer), {*map(id, shared), *(id(other) for other, _ in self._kept.values())})
        self._kept[question] = answer, size
        self.nbytes += size
        while len(self._kept) > 1 and (len(self._kept) > _MOST or 2 * self.nbytes > limits.CACHE_BYTES):
            self.nbytes -= self._kept.pop(next(iter(self._kept)))[1]
        self.on_growth(size)
        return answer
