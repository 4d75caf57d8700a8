"""Sources of unbiased bits, which count what is read."""

import random
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from tablelaw.exact.numbers import Rational, lg

_BULK = 1 << 16


class BitSource:
    """Bits from `draw(n)`, a function that returns n of them as an integer."""

    def __init__(self, draw: Callable[[int], int]) -> None:
        self._draw = draw
        self.bits_read = 0

    def take(self, width: int) -> int:
        self.bits_read += width
        return self._draw(width) if width else 0

    @cached_property
    def rng(self) -> object:
        """A generator for a variant's own draws. Only its seed is read, and counted, here."""
        from tablelaw.explore.rng_law import seeded_rng

        return seeded_rng(self.take(128))

    def below(self, limit: int) -> int:
        """A uniform choice from range(limit), by rejection."""
        while (ticket := self.take(lg(limit))) >= limit:
            pass
        return ticket

    def coin(self, chance: Rational) -> bool:
        """True with this chance. A certainty reads no bit."""
        if chance.denominator == 1:
            return bool(chance)
        return self.below(chance.denominator) < chance.numerator

    def codes_below(self, limit: int, width: int, count: int) -> Iterable[int]:
        """Read `count` codes of `width` bits each, and give those below `limit`, in order."""
        return [code for _ in range(count) if (code := self.take(width)) < limit]


class SeededBits(BitSource):
    """Pseudorandom bits, from a seed or a NumPy generator, with long runs of codes read in bulk."""

    def __init__(self, seed: int | np.random.Generator | None = None) -> None:
        self.generator = np.random.default_rng(seed)
        super().__init__(random.Random(self.generator.bytes(32)).getrandbits)
        self._runs: dict[tuple[int, int, int], list[list[int]]] = {}

    def codes_below(self, limit: int, width: int, count: int) -> Iterable[int]:
        if width > 63 or not count:
            return super().codes_below(limit, width, count)
        if count > _BULK:
            sizes = (min(_BULK, count - start) for start in range(0, count, _BULK))
            return chain.from_iterable(self.codes_below(limit, width, size) for size in sizes)
        self.bits_read += width * count
        if not (runs := self._runs.get((limit, width, count))):
            runs = self._runs[limit, width, count] = self._drawn_ahead(limit, width, count)
        return runs.pop()

    def _drawn_ahead(self, limit: int, width: int, count: int) -> list[list[int]]:
        """Many independent runs at once, since a call to NumPy costs as much as a short one."""
        codes = self.generator.integers(1 << width, size=(min(256, _BULK // count), count))
        kept = codes < limit
        flat, ends = codes[kept].tolist(), np.cumsum(np.count_nonzero(kept, axis=1)).tolist()
        return [flat[start:end] for start, end in pairwise([0, *ends])]
