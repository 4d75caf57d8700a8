"""A user's function under audit: find out what it wants to be handed, and call it.

Real runs always come before paths. So whatever is compiled or cached on first use meets a real
generator, and no stand-in's values can reach a real run through state that the function keeps.
"""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from enum import IntEnum
from functools import cached_property
from types import GeneratorType
from typing import NamedTuple

import numpy as np

from tablelaw.audit.outputs import CallOutcome, Defect, DefectKind, OutputReader
from tablelaw.audit.plan import Options
from tablelaw.audit.signatures import as_function, likeliest_flavour, takes_rng_by_name
from tablelaw.explore.chooser import Chooser, Obstacle
from tablelaw.explore.explorer import Exploration, PathLimits, explore
from tablelaw.explore.flavours import Flavour, MixedRng, Rng
from tablelaw.explore.hangs import Watchdog
from tablelaw.explore.stopwatch import Stopwatch
from tablelaw.explore.surroundings import (
    Surroundings,
    all_sources,
    compiled_sources_seeded,
    shared_sources,
    shared_sources_seeded,
    source_state,
)
from tablelaw.runtime.arguments import expect, expect_one_of
from tablelaw.runtime.errors import OverBudget

FreshArguments = Callable[[], tuple[object, ...]]  # makes new lists for each call

_PROBE_SECONDS = 0.5  # for one convention


class Convention(NamedTuple):
    """What the function is handed: which generator, and arrays or lists."""

    flavour: Flavour
    arrays: bool


class _Fit(IntEnum):
    """How trial calls went under one convention, from best to worst."""

    CLEAN = 0
    WRONG_TABLES = 1
    SOME_ERRORS = 2
    SOME_MISMATCHES = 3
    ONLY_ERRORS = 4
    ONLY_MISMATCHES = 5


class Auditee:
    """A sampler or a chain's step, given as a function or as `FILE.py:NAME`."""

    def __init__(
        self, function: object, parameters: tuple[str, ...], arrays: bool, rng: object, seed: int
    ) -> None:
        expect(arrays, bool, "arrays", "True or False")
        self.reference = function if isinstance(function, str) else None
        self._function = as_function(function, parameters)
        self._rng_by_name = takes_rng_by_name(self._function, parameters)
        self._given_flavour = None if rng is None else _as_flavour(rng)
        self.convention = Convention(
            self._given_flavour or likeliest_flavour(self._function), arrays
        )
        self._seed = seed
        self._reals = {flavour: flavour.real(seed) for flavour in Flavour}
        self._chooser, self._watchdog = Chooser(), Watchdog()
        self._stand_ins = {flavour: flavour.stand_in(self._chooser) for flavour in Flavour}
        self._is_compiled_seeded = False

    @contextmanager
    def session(self) -> Iterator[None]:
        """The block in which the function may be called."""
        with shared_sources_seeded(self._seed), self._watchdog.awake(), ExitStack() as self._undo:
            self._shared_states = list(map(source_state, shared_sources()))
            yield

    def options(self) -> Options:
        flavour, arrays = self.convention
        return {"rng": self._given_flavour and flavour, "arrays": arrays}

    def run(self, arguments: FreshArguments, reader: OutputReader) -> CallOutcome:
        """One call, with the real generator."""
        rng = self._reals[self.convention.flavour]
        return self._watchdog.call(self._call, arguments, reader, rng, self.convention.arrays)

    @contextmanager
    def exploring(self) -> Iterator[None]:
        """The block in which `paths` may be called. Ask `intruder` afterwards."""
        if list(map(source_state, shared_sources())) != self._shared_states:
            self._surroundings.stand_in_for_modules()
        with self._surroundings.watched():
            yield

    def paths(
        self, arguments: FreshArguments, reader: OutputReader, limits: PathLimits
    ) -> Exploration[CallOutcome]:
        guarded, call = self._watchdog.call, self._call
        rng, arrays = self._stand_ins[self.convention.flavour], self.convention.arrays
        return explore(
            lambda: guarded(call, arguments, reader, rng, arrays),
            self._chooser,
            limits,
            is_suspect=lambda outcome: isinstance(outcome, Defect),
        )

    def intruder(self) -> Obstacle | None:
        return self._surroundings.intruder()

    def settle(self, probes: Sequence[FreshArguments], reader: OutputReader) -> None:
        """Keep the convention if trial calls go well under it, and otherwise find the best."""
        fits: dict[Convention, _Fit] = {}
        for convention in self._candidates(fits):
            try:
                fits[convention] = self._fit(convention, probes, reader)
            except OverBudget:
                # It may be retrying, for ever, a call that this generator does not have.
                mixed = convention._replace(flavour=Flavour.MIXED)
                if self._given_flavour or convention == mixed:
                    raise
                if mixed not in fits:
                    fits[mixed] = self._fit(mixed, probes, reader)
                break
            if fits[convention] is _Fit.CLEAN:
                break

        def preference(convention: Convention) -> tuple[_Fit, bool]:
            # Errors under the generator with the most methods are the likeliest to be real.
            has_fewer_methods = convention.flavour is not Flavour.MIXED
            return fits[convention], has_fewer_methods and fits[convention] > _Fit.SOME_ERRORS

        self.convention = min(fits, key=preference)
        if not self._is_compiled_seeded:
            self._undo.enter_context(compiled_sources_seeded(self._seed))
            self._is_compiled_seeded = True

    def alternatives(
        self, defects: Sequence[Defect], probes: Sequence[FreshArguments], reader: OutputReader
    ) -> list[Convention]:
        """After a failure: other generators that the function may be written for after all.

        A missing method may be too rare for the trial calls. And where NumPy chooses or shuffles
        whole rows, `random.Random` does something else without any error.
        """
        flavour, flavours = self.convention.flavour, []
        if self._given_flavour or flavour is Flavour.RANDOM_STATE:
            return []
        if any(defect.is_mismatch for defect in defects):
            flavours = [Flavour.GENERATOR, Flavour.MIXED, Flavour.RANDOM_STATE]
        elif flavour is not Flavour.GENERATOR and self._noted(probes, reader).used_rows:
            flavours = [Flavour.GENERATOR]
        others = [self.convention._replace(flavour=each) for each in flavours if each != flavour]
        return [other for other in others if self._runs_cleanly(other, probes, reader)]

    def may_mean_random_state(self, probes: Sequence[FreshArguments], reader: OutputReader) -> bool:
        """Whether it calls `randint`, and would also run cleanly if that left out its top."""
        if self._given_flavour or self.convention.flavour not in (Flavour.RANDOM, Flavour.MIXED):
            return False
        legacy = self.convention._replace(flavour=Flavour.RANDOM_STATE)
        used_randint = self._noted(probes, reader).used_randint
        return used_randint and self._runs_cleanly(legacy, probes, reader)

    def _noted(self, probes: Sequence[FreshArguments], reader: OutputReader) -> "_Noting":
        self._runs_cleanly(self.convention, probes, reader, rng := _Noting(self._seed))
        return rng

    def _runs_cleanly(
        self,
        convention: Convention,
        probes: Sequence[FreshArguments],
        reader: OutputReader,
        rng: Rng | None = None,
    ) -> bool:
        try:
            return self._fit(convention, probes, reader, rng) is _Fit.CLEAN
        except OverBudget:
            return False

    def _candidates(self, fits: dict[Convention, _Fit]) -> Iterator[Convention]:
        """In order of preference. `fits` grows as they are tried."""
        yield self.convention
        yield from self._flavours(fits, self.convention.arrays)
        has_mismatches = {_Fit.SOME_MISMATCHES, _Fit.ONLY_MISMATCHES} & set(fits.values())
        if has_mismatches and min(fits.values()) > _Fit.SOME_ERRORS:
            yield from self._flavours(fits, arrays=True)

    def _flavours(self, fits: dict[Convention, _Fit], arrays: bool) -> Iterator[Convention]:
        for flavour in [self._given_flavour] if self._given_flavour else Flavour:
            # Another generator must not hide a bug: NumPy's integers divide by zero without an
            # error, and RandomState would mend a `randint` that is off by one.
            as_random = fits.get(Convention(Flavour.RANDOM, arrays))
            if as_random is _Fit.SOME_ERRORS:
                return
            would_mend = flavour is Flavour.RANDOM_STATE and as_random is _Fit.WRONG_TABLES
            if Convention(flavour, arrays) not in fits and not would_mend:
                yield Convention(flavour, arrays)

    def _fit(
        self,
        convention: Convention,
        probes: Sequence[FreshArguments],
        reader: OutputReader,
        rng: Rng | None = None,
    ) -> _Fit:
        rng, outcomes, watch = rng or self._reals[convention.flavour], [], None
        for arguments in probes:
            outcomes.append(
                self._watchdog.call(self._call, arguments, reader, rng, convention.arrays)
            )
            watch = watch or Stopwatch()  # not before, since the first call may compile
            if watch.seconds() > _PROBE_SECONDS:
                break
        defects = [outcome for outcome in outcomes if isinstance(outcome, Defect)]
        errors = [
            each for each in defects if each.kind in (DefectKind.EXCEPTION, DefectKind.MISUSE)
        ]
        mismatched = any(error.is_mismatch for error in errors)
        if not errors:
            return _Fit.WRONG_TABLES if defects else _Fit.CLEAN
        if len(errors) < len(outcomes):
            return _Fit.SOME_MISMATCHES if mismatched else _Fit.SOME_ERRORS
        return _Fit.ONLY_MISMATCHES if mismatched else _Fit.ONLY_ERRORS

    def _call(
        self, arguments: FreshArguments, reader: OutputReader, rng: Rng, arrays: bool
    ) -> CallOutcome:
        given = map(np.array, arguments()) if arrays else arguments()
        try:
            if self._rng_by_name:
                output = self._function(*given, rng=rng)
            else:
                output = self._function(*given, rng)
            if type(output) is GeneratorType:
                output = list(output)
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            return Defect.raised(error)
        return reader.read(output)

    @cached_property
    def _surroundings(self) -> Surroundings:
        namespace = getattr(inspect.unwrap(self._function), "__globals__", {})
        return Surroundings(self._chooser, all_sources(), namespace)


class _Noting(MixedRng):
    """Notes the calls that would have meant something else to another library."""

    used_randint = used_rows = False

    def randint(self, a: int, b: int) -> int:
        self.used_randint = True
        return self._python.randint(a, b)

    def choice(self, a: object, *arguments: object, **named: object) -> object:  # type: ignore[override]
        chosen = super().choice(a, *arguments, **named)
        self.used_rows |= isinstance(chosen, list | tuple)
        return chosen

    def shuffle(self, x: list[object]) -> None:  # type: ignore[override]
        self.used_rows |= isinstance(x, np.ndarray) and x.ndim > 1
        super().shuffle(x)


def _as_flavour(name: object) -> Flavour:
    by_name = {flavour.lower(): flavour for flavour in Flavour}
    name = name.lower() if isinstance(name, str) else name
    expect_one_of(name, by_name, "kind of rng")
    return by_name[str(name)]
