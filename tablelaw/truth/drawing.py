"""What the ways of drawing tables share."""

import random
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tablelaw.enumerate.spaces.listing import Entry
from tablelaw.runtime.budget import current_budget, roughly
from tablelaw.runtime.costs import NEVER, Cost
from tablelaw.runtime.errors import OverBudget
from tablelaw.runtime.methods import Method, no_method
from tablelaw.runtime.short_loops import loop_helper

if TYPE_CHECKING:
    from flint import arb

Drawn = NDArray[Entry]  # a flattened table on each line
Draw = Callable[[np.random.Generator, int], Drawn]  # gives so many tables
# At most so many tables from about so many units of work, and the units that were used.
Attempt = Callable[[np.random.Generator, int, int], tuple[Drawn, int]]
RandomWords = NDArray[np.uint32]

_PILOT_TABLES, _RIVAL_SHARE, _BUDGET_SHARE = 16, 1 / 16, 1 / 100
_PILOT_SECONDS, _PILOT_TRIES = 0.5, 500  # a full pilot gives up after both
_ROUND_SECONDS = 0.02  # between returns to Python, where a limit can stop the work
_FRESH_BITS = 32


def by_attempts(
    attempt: Attempt, unit_seconds: float, least_units: int, size: int, rival: Cost
) -> Method[Draw]:
    """Rejection, priced by a pilot run with a fixed seed that takes a little of the rival's time.

    One try takes at most `least_units`. If the budget ends the pilot before it has made a table,
    nothing is known, and `OverBudget` names the limit that allows a full one.
    """
    pilot, made, spent = np.random.default_rng(0), 0, 0
    # A method that can win makes all of the pilot's tables in this share of the rival's time.
    share = min(_RIVAL_SHARE, _PILOT_TABLES / size)
    full = max(_PILOT_SECONDS, _PILOT_TRIES * least_units * unit_seconds)
    wanted = min(rival.seconds * share, full)
    granted = min(wanted, max(_PILOT_SECONDS, current_budget().seconds * _BUDGET_SHARE))
    allowed, most = granted / unit_seconds, max(least_units, int(_ROUND_SECONDS / unit_seconds))
    while made < min(_PILOT_TABLES, size + 3) and spent + least_units <= allowed:
        tables, used = attempt(pilot, _PILOT_TABLES, min(spent + least_units, most))
        made, spent = made + len(tables), spent + used
    if not made and granted < wanted:
        raise OverBudget(
            "only rejection might draw these tables, and it made none in the short trial that the "
            f"limit allows; a full one needs a limit of {roughly(wanted / _BUDGET_SHARE)} s; "
            "raise it with --max-seconds (in Python, tablelaw.budget)"
        )
    if not made:
        return no_method()

    def draw(generator: np.random.Generator, size: int) -> Drawn:
        parts = []
        while size:
            units = min(size * spent // made + least_units, most)
            parts.append(attempt(generator, size, units)[0])
            size -= len(parts[-1])
        return np.concatenate(parts)

    return Method(Cost(0, min(size, NEVER) * unit_seconds * spent / made), lambda: draw)


def long_integers(generator: np.random.Generator) -> random.Random:
    """A source of integers of any length, seeded from `generator`."""
    return random.Random(generator.bytes(32))


def happens(chance: Callable[[], "arb"], precision: int, source: random.Random) -> bool:
    """True with exactly this chance, which is worked out at `precision` bits and more.

    A uniform real is compared with it, and gets more bits until the comparison is certain.
    """
    from flint import ctx

    from tablelaw.exact.enclosure import precise, surely_at_most

    known = bits = 0
    while True:
        known, bits = known << _FRESH_BITS | source.getrandbits(_FRESH_BITS), bits + _FRESH_BITS
        with precise(), ctx.workprec(precision + bits):
            threshold = chance() * (1 << bits)
        if surely_at_most(known + 1, threshold):
            return True
        if surely_at_most(threshold, known):
            return False


def random_words(generator: np.random.Generator, count: int) -> RandomWords:
    return generator.integers(2**64, size=count // 2 + 1, dtype=np.uint64).view(np.uint32)


def with_words(
    generator: np.random.Generator,
    size: int,
    words_each: int,
    loop: Callable[[int, RandomWords], tuple[int, int]],
) -> None:
    """Feed `loop` until it has made `size` things. It is told how many are done, and gives how many
    more it made and the words that those used. An unfinished thing starts again on the same words,
    since dropping it would favour those that need few.
    """
    done, words = 0, np.empty(0, np.uint32)
    while done < size:
        words = np.concatenate([words, random_words(generator, (size - done) * words_each + 16)])
        made, used = loop(done, words)
        done, words = done + made, words[used:]


@loop_helper
def uniform_below(words: RandomWords, used: int, bound: int) -> tuple[int, int]:
    """An integer below `bound` < 2³¹, by Lemire's multiplication, and the words then used.

    If they run out, it gives 0, and more words than there are.
    """
    while used < len(words):
        product = np.int64(words[np.uint64(used)]) * bound
        used += 1
        if product & 0xFFFFFFFF >= bound or product & 0xFFFFFFFF >= 0x100000000 % bound:
            return int(product >> 32), used
    return 0, len(words) + 1
