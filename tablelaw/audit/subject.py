"""A user's function under audit: call it along every path, and sort out what comes back."""

import inspect
import shlex
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from gmpy2 import mpq

from tablelaw.audit.guards import OtherGenerators, hangs_refused, other_randomness_refused
from tablelaw.audit.rng import ExploredRng
from tablelaw.enumerate.spaces.margins import Margins, as_table
from tablelaw.exact.numbers import Rational, outcome_text
from tablelaw.explore.chooser import Chooser, NotExact, unrepeatable
from tablelaw.explore.explorer import Exploration, Explorer, Special
from tablelaw.explore.snapshot import Snapshot
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.user_code import describe_error, load_function

_WRONG_CONTAINER = ("TypeError", "AttributeError")


@dataclass(frozen=True)
class Fault:
    """An outcome that is no table with the right margins."""

    kind: str  # "exception", "wrong margins", "not a table" or "endless"
    detail: str

    def __str__(self) -> str:
        return f"{self.kind}: {self.detail}"


class Subject:
    """A sampler or a chain's step, given as a function or as `FILE.py:NAME`.

    It is handed lists unless `arrays` is set, or it turns out to work on NumPy arrays only.
    """

    def __init__(self, function: Any, parameters: tuple[str, ...], arrays: bool) -> None:
        self.reference = function if isinstance(function, str) else None
        self.function = load_function(function) if self.reference else function
        self.arrays = arrays
        self.keeps_state = False
        self._explorer, self._rng = Explorer(), ExploredRng()
        self._rng_by_name = _takes_rng_by_name(self.function, parameters)
        self._container_settled = arrays

    @contextmanager
    def watched(self) -> Iterator[None]:
        """The block in which `outcomes` may be called. It refuses whatever is not exact."""
        namespace = getattr(inspect.unwrap(self.function), "__globals__", {})
        self._others = OtherGenerators(namespace)
        try:
            with other_randomness_refused(self._explorer, namespace), hangs_refused(self._explorer):
                try:
                    yield
                finally:
                    self._others.check()
        except NotExact as error:
            raise NotExact(
                f"{error}; save the sampler's output and audit it with --draws "
                "(in Python, audit_draws)"
            ) from None

    def outcomes(
        self, arguments: Callable[[], tuple[Any, ...]], margins: Margins, paths: int, replays: int
    ) -> Exploration:
        """The law on tables and `Fault`s. `arguments` makes new lists for each run."""
        found = self._explore(arguments, margins, paths, replays)
        if not self._container_settled and (share := _container_errors(found)):
            self._container_settled = self.arrays = True
            with_arrays = self._explore(arguments, margins, paths, replays)
            self.arrays = _container_errors(with_arrays) < share and not any(
                isinstance(outcome, Fault) for outcome in with_arrays.masses
            )
            return with_arrays if self.arrays else found
        return found

    def command(self, option: str, margins: Margins, settings: str) -> str | None:
        """The command that repeats an audit, if the function came from a file."""
        if self.reference is None:
            return None
        return (
            f"tablelaw audit {option} {shlex.quote(self.reference)} "
            f"--rows {outcome_text(margins.rows)} --cols {outcome_text(margins.cols)}"
            f"{settings}{' --arrays' * self.arrays}"
        )

    def notes(self) -> list[str]:
        state = "The function changes its own state on every call, so later calls may differ."
        return ["The function was given NumPy arrays."] * self.arrays + [state] * self.keeps_state

    def _explore(
        self, arguments: Callable[[], tuple[Any, ...]], margins: Margins, paths: int, replays: int
    ) -> Exploration:
        program = self._program(arguments)
        before = Snapshot([self.function])
        found = self._explorer.explore(program, paths, replays, self.function)
        if (after := Snapshot([self.function])) != before:
            # A cache is full by now, and changes nothing. Other state shows in a second law.
            first, found = found, self._explorer.explore(program, paths, replays, self.function)
            if not found.unexplored and first.masses != found.masses:
                raise unrepeatable()
            self.keeps_state |= Snapshot([self.function]) != after
        if found.paths > 1000:
            self._others.check()
        masses: dict[Any, Rational] = {}
        for raw, mass in found.masses.items():
            outcome = _classify(raw, margins)
            masses[outcome] = masses[outcome] + mass if outcome in masses else mass
        return replace(found, masses=masses)

    def _program(self, arguments: Callable[[], tuple[Any, ...]]) -> Callable[[Chooser], Hashable]:
        function, rng, arrays, by_name = self.function, self._rng, self.arrays, self._rng_by_name

        def program(chooser: Chooser) -> Hashable:
            rng.follow(chooser)
            given = map(np.array, arguments()) if arrays else arguments()
            try:
                output = function(*given, rng=rng) if by_name else function(*given, rng)
                if inspect.isgenerator(output):
                    output = list(output)
            except (Exception, SystemExit) as error:
                text = describe_error(error)
                if (
                    chooser.has_reals
                    and not chooser.stopped
                    and (text.startswith(_WRONG_CONTAINER) or "ideal real" in text or "mpq" in text)
                ):
                    raise NotExact(f"an ideal real in place of a float may cause {text}") from None
                return Fault("exception", text)
            return _hashable(output)

        return program


def _takes_rng_by_name(function: Any, parameters: tuple[str, ...]) -> bool:
    expected = f"({', '.join(parameters)}, rng)"
    if not callable(function):
        raise InputError(f"expected a function {expected} or FILE.py:NAME, not {function!r}")
    try:
        signature = inspect.signature(function)
    except ValueError:
        return False
    by_name = "rng" in list(signature.parameters)[len(parameters) + 1 :] or any(
        p.name == "rng" and p.kind is p.KEYWORD_ONLY for p in signature.parameters.values()
    )
    try:
        signature.bind(*parameters, rng=None) if by_name else signature.bind(*parameters, None)
    except TypeError:
        takes = ", ".join(signature.parameters)
        raise InputError(f"the function takes ({takes}), but must take {expected}") from None
    return by_name


def _hashable(output: Any) -> Hashable:
    if type(output) is not list:
        output = output.to_numpy() if hasattr(output, "to_numpy") else output
        output = output.toarray() if hasattr(output, "toarray") else output
        output = output.tolist() if isinstance(output, np.ndarray) else output
    try:
        if not isinstance(output, dict | set | str):
            table = tuple(map(tuple, output))
            hash(table)
            return table
    except TypeError:
        pass
    kind = "None" if output is None else f"a {type(output).__name__} that is no list of rows"
    return Fault("not a table", f"the function returned {kind}")


def _classify(raw: Any, margins: Margins) -> Any:
    if isinstance(raw, Fault):
        return raw
    if raw is Special.ENDLESS:
        return Fault("endless", "a loop repeats for ever")
    if _is_plainly_right(raw, margins):
        return raw
    try:
        table = as_table(
            [[int(x) if isinstance(x, bool | np.bool_) else x for x in r] for r in raw]
        )
    except InputError as error:
        return Fault("not a table", f"in {outcome_text(raw)}, {error}")
    if Margins.of(table) == margins or (not table and not margins.rows):
        return table
    return Fault("wrong margins", f"{outcome_text(table)} has {Margins.of(table)}")


def _is_plainly_right(raw: Any, margins: Margins) -> bool:
    """A quick check for the usual outcome: Python integers, with the right sums."""
    cells = sum(raw, ())
    return (
        set(map(type, cells)) == {int}
        and min(cells) >= 0
        and tuple(map(sum, raw)) == margins.rows
        and tuple(map(sum, zip(*raw, strict=False))) == margins.cols
        and len(cells) == len(margins.rows) * len(margins.cols)
    )


def _container_errors(found: Exploration) -> Rational:
    return sum(
        (
            mass
            for outcome, mass in found.masses.items()
            if isinstance(outcome, Fault) and outcome.detail.startswith(_WRONG_CONTAINER)
        ),
        mpq(0),
    )
