"""The algorithm's constants: their names, the paper's formulas, and a record of resolved values."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

from tablelaw.enumerate.paper.formulas import Formula
from tablelaw.enumerate.spaces.margins import Lines, Margins, as_count, as_margins
from tablelaw.exact.json_forms import parameters_json
from tablelaw.exact.numbers import brief, lg
from tablelaw.runtime.arguments import expect
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import PYTHON_STEP
from tablelaw.runtime.errors import InputError, ParameterError

Settings = Mapping[str, int]
Formulas = Mapping[str, int | Formula]  # settings that may still depend on the instance
GivenSettings = Mapping[str, int | str | Formula]  # as users write them

GRAPH = ("U", "L", "C")
CHAIN = ("q_s", "T", "J_o")
DENSE = ("B", "A", "allowance", "q_bin", "H", "J_D", "offset_bits")
SETTABLE = (*GRAPH, *CHAIN, *DENSE, "D")
DENSE_SCHEDULE = ("H", "J_D", "offset_bits")
SCHEDULES = ("T", "J_o", *DENSE_SCHEDULE)

_MOST_ROUNDS, _LONGEST_ACCURACY = 40, 1000  # before formulas are taken to grow for ever

# In an order in which each uses only those before it. `p.lg` lets sympy read them too.
PAPER_FORMULAS: dict[str, Callable[[Any], Any]] = {
    "U": lambda p: p.d**20,
    "L": lambda p: p.d**12,
    "C": lambda p: p.N + p.d * p.L + p.U + 2,
    "q_s": lambda p: p.lg(32 * p.d**2),
    "T": lambda p: p.d**200 * (p.k + p.b) ** 2,
    "J_o": lambda p: p.d**4 * (p.k + 1),
    "B": lambda p: p.d**8,
    "A": lambda p: p.d**4,
    "allowance": lambda p: p.d,
    "q_bin": lambda p: p.lg(8 * p.d),
    "H": lambda p: p.d**50 * (p.h + 1) ** 2,
    "J_D": lambda p: p.d**4 * (p.h + 1),
    "offset_bits": lambda p: 4 * (p.h + p.d),
    "D": lambda p: p.d**6 * p.b**2,
}


def bit_size(p: "Parameters | SimpleNamespace") -> int:
    """b."""
    return int(p.d + lg(p.C + 2))


def dense_accuracy(p: Any) -> Any:
    """h, the accuracy that the paper asks of a dense draw."""
    return p.d**4 * (p.k + p.b) ** 2


def bit_allowance(p: Any) -> Any:
    """R of (6.4): the most bits that one run of the bounded sampler may read."""
    bin_step = p.q_bin + 8 * p.A * p.d
    draw = p.J_D * (p.H * bin_step + p.d * (p.b + 1 + p.offset_bits))
    return p.J_o * (p.T * (draw + p.q_s) + draw)


def dimension_bound(margins: Margins) -> int:
    """d of (2.1)."""
    return 10 + (len(margins.rows) + 1) * (len(margins.cols) + 1)


@dataclass(frozen=True, repr=False)
class Parameters:
    """Resolved values, under the paper's names. N is the total and k the accuracy asked for."""

    d: int
    N: int
    k: int
    U: int = 0
    L: int = 0
    C: int = 0
    q_s: int = 0
    T: int = 0
    J_o: int = 0
    B: int = 0
    A: int = 0
    allowance: int = 0
    q_bin: int = 0
    H: int = 0
    J_D: int = 0
    offset_bits: int = 0
    D: int = 0

    lg = staticmethod(lg)

    @property
    def b(self) -> int:
        return bit_size(self)

    @property
    def h(self) -> int:
        return int(dense_accuracy(self))

    @property
    def R(self) -> int:
        return int(bit_allowance(self))

    def values(self, names: Iterable[str] = ("d", "k", "b", *SETTABLE)) -> dict[str, int]:
        return {name: getattr(self, name) for name in names}

    def with_values(self, values: Settings) -> "Parameters":
        return replace(self, **values)

    def are_the_papers(self, names: Iterable[str] = SETTABLE) -> bool:
        """Whether each of `names` follows the paper's formula."""
        return all(getattr(self, name) == PAPER_FORMULAS[name](self) for name in names)

    def text(self, names: Iterable[str] = SETTABLE) -> str:
        """The values, with a star on each that follows the paper's formula."""
        return " ".join(
            f"{name}={brief(value).lstrip('≈')}{'*' if self.are_the_papers([name]) else ''}"
            for name, value in self.values(names).items()
        )

    def __repr__(self) -> str:
        return f"Parameters(d={self.d} k={brief(self.k)} {self.text()}; * the paper's value)"


def paper_parameters(
    rows: Margins | Lines,
    cols: Lines | None = None,
    accuracy: int | None = None,
    settings: GivenSettings | None = None,
) -> Parameters:
    """The paper's value for all that `settings` leaves unset. The accuracy defaults to 2D."""
    margins, accuracy = as_margins(rows, cols), checked_accuracy(accuracy)
    return paper_values(margins, accuracy, checked_settings(settings))


def paper_values(margins: Margins, accuracy: int | None, formulas: Formulas) -> Parameters:
    def completed(settings: Settings, k: int | None = accuracy) -> Parameters:
        values = SimpleNamespace(d=dimension_bound(margins), N=margins.total, k=k or 1, lg=lg)
        for name, formula in PAPER_FORMULAS.items():
            setattr(values, name, settings[name] if name in settings else formula(values))
            if name == "C":
                values.b = bit_size(values)
                values.h = dense_accuracy(values)
        if k is None:
            return completed(settings, default_accuracy(values.D))
        return Parameters(**{name: getattr(values, name) for name in ("d", "N", "k", *SETTABLE)})

    return completed(evaluated(formulas, margins, accuracy, completed))


def evaluated(
    formulas: Formulas,
    margins: Margins,
    accuracy: int | None,
    completed: Callable[[Settings], Parameters],
) -> dict[str, int]:
    """Each formula's value on `margins`. `completed` adds the values that are not set.

    b, k and h follow from the parameters in turn, so the least values that agree are sought.
    """
    used = {v for each in formulas.values() if isinstance(each, Formula) for v in each.variables}
    known = Parameters(dimension_bound(margins), margins.total, accuracy or default_accuracy(0))
    settings: dict[str, int] = {}
    for _ in range(_MOST_ROUNDS):
        before = settings
        settings = {n: f(known) if isinstance(f, Formula) else f for n, f in formulas.items()}
        if used <= {"d", "N"} or settings == before:
            bits = max(settings.get("q_s", 0), settings.get("q_bin", 0))
            require(
                f"making proposals of {brief(bits)} bits", seconds=PYTHON_STEP.seconds(10 * bits**2)
            )
            return settings
        known = completed(settings)
        if known.k.bit_length() > _LONGEST_ACCURACY:
            break
    raise ParameterError(
        "the formulas have no values that agree, since b follows C, and k follows D; "
        "set C to a number, or give --accuracy"
    )


def parameters_about(parameters: Parameters, names: Iterable[str] | None = None) -> dict[str, Any]:
    """The JSON keys that say which values were used, and which of them are the paper's."""
    values = parameters.values() if names is None else parameters.values(names)
    settable = (name for name in values if name in SETTABLE)
    papers = [name for name in settable if parameters.are_the_papers([name])]
    return {"parameters": parameters_json(values), "paper_values": papers}


def default_accuracy(correction_bits: int) -> int:
    """The larger of 8 and 2D, which meets the conditions of Theorem 6.4."""
    return max(8, 2 * correction_bits)


def checked_accuracy(accuracy: int | None) -> int | None:
    if accuracy is not None and as_count(accuracy, "the accuracy") < 1:
        raise InputError("the accuracy must be at least 1")
    return None if accuracy is None else int(accuracy)


def checked_settings(settings: GivenSettings | None) -> dict[str, int | Formula]:
    expect(settings, Mapping | None, "settings", 'a mapping such as {"T": 256, "U": "d^5"}')
    for name in settings or {}:
        if name not in SETTABLE:
            reason = "is derived from the others" if name in ("d", "b", "h", "R") else "is unknown"
            reason = "is set by --accuracy" if name in ("k", "K") else reason
            raise InputError(f"parameter {name!r} {reason}; choose from {', '.join(SETTABLE)}")
    return {name: _checked_value(name, value) for name, value in (settings or {}).items()}


def _checked_value(name: str, value: int | str | Formula) -> int | Formula:
    formula = Formula(value) if isinstance(value, str) else value
    if not isinstance(formula, Formula):
        return as_count(value, f"parameter {name}")
    return formula if formula.variables else formula(None)


def insist(condition: bool, statement: str, found: str) -> None:
    """Raise if one of the conditions that make the algorithm well defined is missed."""
    if not condition:
        raise ParameterError(f"the algorithm needs {statement}, but {found}")
