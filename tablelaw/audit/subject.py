"""A user's function under audit: find out what it wants to be handed, and call it.

Real runs always come before paths. So whatever is compiled or cached on first use meets a real
generator, and no stand-in's values can reach a real run through state that the function keeps.
"""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from enum import IntEnum
from functools import cached_property
from reprlib import repr as shortened
from time import process_time
from types import GeneratorType
from typing import NamedTuple

import numpy as np

from tablelaw.audit.outputs import CallOutcome, Defect, DefectKind, OutputReader
from tablelaw.audit.plan import Options
from tablelaw.explore.chooser import Chooser, Obstacle
from tablelaw.explore.explorer import Exploration, PathLimits, explore
from tablelaw.explore.flavours import Flavour, Rng
from tablelaw.explore.hangs import Watchdog
from tablelaw.explore.surroundings import (
    Surroundings,
    all_sources,
    compiled_sources_seeded,
    shared_sources,
    shared_sources_seeded,
    source_state,
)
from tablelaw.runtime.arguments import expect, expect_one_of
from tablelaw.runtime.errors import InputError, OverBudget
from tablelaw.runtime.user_code import load_function

Function = Callable[..., object]
Arguments = Callable[[], tuple[object, ...]]  # makes new lists for each call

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


class Subject:
    """A sampler or a chain's step, given as a function or as `FILE.py:NAME`."""

    def __init__(
        self, function: object, parameters: tuple[str, ...], arrays: bool, rng: object, seed: int
    ) -> None:
        expect(arrays, bool, "arrays", "True or False")
        self.reference = function if isinstance(function, str) else None
        self._function = _as_function(function, parameters)
        self._rng_by_name = _takes_rng_by_name(self._function, parameters)
        self._given_flavour = _declared_flavour(self._function) if rng is None else _as_flavour(rng)
        self.convention = Convention(self._given_flavour or Flavour.RANDOM, arrays)
        self._given_arrays, self._seed = arrays, seed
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

    def run(self, arguments: Arguments, reader: OutputReader) -> CallOutcome:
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
        self, arguments: Arguments, reader: OutputReader, limits: PathLimits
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

    def settle(self, probes: Sequence[Arguments], reader: OutputReader) -> None:
        """Keep the convention if trial calls go well under it, and otherwise find the best."""
        fits: dict[Convention, _Fit] = {}
        for convention in self._candidates(fits):
            try:
                fits[convention] = self._fit(convention, probes, reader)
            except OverBudget:
                # It may be retrying, for ever, a call that this generator does not have.
                if fits or self._given_flavour:
                    raise
                fits[convention] = _Fit.ONLY_MISMATCHES
                mixed = convention._replace(flavour=Flavour.MIXED)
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
        self, defects: Sequence[Defect], probes: Sequence[Arguments], reader: OutputReader
    ) -> list[Convention]:
        """Other generators that might explain defects which were too rare for the trial calls."""
        if self._given_flavour or self.convention.flavour is Flavour.RANDOM_STATE:
            return []
        flavours = []
        if any(defect.is_mismatch for defect in defects):
            flavours = [Flavour.GENERATOR, Flavour.MIXED, Flavour.RANDOM_STATE]
        elif any(defect.kind is DefectKind.WRONG_MARGINS for defect in defects):
            flavours = [Flavour.GENERATOR]  # whose `choice` gives arrays, which add up otherwise
        others = [self.convention._replace(flavour=flavour) for flavour in flavours]
        return [
            other
            for other in others
            if other != self.convention and self._fit(other, probes, reader) is _Fit.CLEAN
        ]

    def may_mean_random_state(self, probes: Sequence[Arguments], reader: OutputReader) -> bool:
        """Whether it calls `randint`, and would also run cleanly if that left out its top."""
        if self._given_flavour or self.convention.flavour not in (Flavour.RANDOM, Flavour.MIXED):
            return False
        rng = _NotingRandint()
        try:
            fit = self._fit(self.convention, probes, reader, rng)
        except OverBudget:
            return False
        return fit is _Fit.CLEAN and rng.was_asked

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
        probes: Sequence[Arguments],
        reader: OutputReader,
        rng: Rng | None = None,
    ) -> _Fit:
        rng, outcomes, deadline = rng or self._reals[convention.flavour], [], None
        for arguments in probes:
            outcomes.append(
                self._watchdog.call(self._call, arguments, reader, rng, convention.arrays)
            )
            deadline = deadline or process_time() + _PROBE_SECONDS  # the first call may compile
            if process_time() > deadline:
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
        self, arguments: Arguments, reader: OutputReader, rng: Rng, arrays: bool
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


class _NotingRandint(np.random.RandomState):
    was_asked = False

    def __init__(self) -> None:
        super().__init__(0)
        vars(self)["choice"] = np.random.RandomState(1).choice  # this one's would call `randint`

    def randint(self, *arguments: int, **named: int) -> object:  # type: ignore[override]
        self.was_asked = True
        return super().randint(*arguments, **named)


def _as_function(function: object, parameters: tuple[str, ...]) -> Function:
    if isinstance(function, str):
        return load_function(function)
    if not callable(function):
        wanted = f"a function ({', '.join(parameters)}, rng) or FILE.py:NAME"
        raise InputError(f"expected {wanted}, not {shortened(function)}")
    return function


def _as_flavour(name: object) -> Flavour:
    by_name = {flavour.lower(): flavour for flavour in Flavour}
    name = name.lower() if isinstance(name, str) else name
    expect_one_of(name, by_name, "kind of rng")
    return by_name[str(name)]


def _signature(function: Function) -> inspect.Signature | None:
    try:
        return inspect.signature(function)
    except ValueError:
        return None


def _declared_flavour(function: Function) -> Flavour | None:
    """RandomState, if the signature says so. Trial calls cannot always tell it from Random."""
    signature = _signature(function)
    for parameter in signature.parameters.values() if signature else ():
        annotation = str(parameter.annotation)
        if "RandomState" in annotation and "Generator" not in annotation:
            return Flavour.RANDOM_STATE
    return None


def _takes_rng_by_name(function: Function, parameters: tuple[str, ...]) -> bool:
    signature = _signature(function)
    if signature is None:
        return False
    own = signature.parameters
    is_keyword = "rng" in own and own["rng"].kind is inspect.Parameter.KEYWORD_ONLY
    by_name = is_keyword or "rng" in list(own)[len(parameters) + 1 :]
    try:
        signature.bind(*parameters, rng=None) if by_name else signature.bind(*parameters, None)
    except TypeError:
        takes, expected = ", ".join(own), ", ".join(parameters)
        raise InputError(f"the function takes ({takes}), but must take ({expected}, rng)") from None
    return by_name
