"""Sources of unbiased bits, which count what is read."""

import random
from collections.abc import Callable, Iterable

import numpy as np

_BULK = 1 << 16


class BitSource:
    """Bits from `draw(n)`, a function that returns n of them as an integer."""

    def __init__(self, draw: Callable[[int], int]) -> None:
        self._draw = draw
        self.bits_read = 0

    def take(self, width: int) -> int:
        self.bits_read += width
        return self._draw(width) if width else 0

    def codes_below(self, limit: int, width: int, count: int) -> Iterable[int]:
        """Read `count` codes of `width` bits each, and give those below `limit`, in order."""
        return [code for _ in range(count) if (code := self.take(width)) < limit]


class SeededBits(BitSource):
    """Pseudorandom bits, from a seed or a NumPy generator, with long runs of codes read in bulk."""

    def __init__(self, seed: int | np.random.Generator | None = None) -> None:
        self._generator = np.random.default_rng(seed)
        super().__init__(random.Random(self._generator.bytes(32)).getrandbits)

    def codes_below(self, limit: int, width: int, count: int) -> Iterable[int]:
        if count < 16 or width > 63:
            yield from super().codes_below(limit, width, count)
            return
        for start in range(0, count, _BULK):
            size = min(_BULK, count - start)
            self.bits_read += width * size
            codes = self._generator.integers(1 << width, size=size)
            yield from codes[codes < limit].tolist()
