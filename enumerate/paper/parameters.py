"""The algorithm's constants: their names, the paper's formulas, and a record of resolved values."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from tablelaw.enumerate.spaces.margins import Margins, as_count, as_margins
from tablelaw.exact.json_forms import parameters_json
from tablelaw.exact.numbers import brief, lg
from tablelaw.runtime.budget import require
from tablelaw.runtime.errors import InputError, ParameterError

Settings = Mapping[str, int]

GRAPH = ("U", "L", "C")
CHAIN = ("q_s", "T", "J_o")
DENSE = ("B", "A", "allowance", "q_bin", "H", "J_D", "offset_bits")
SETTABLE = (*GRAPH, *CHAIN, *DENSE, "D")
DENSE_SCHEDULE = ("H", "J_D", "offset_bits")
SCHEDULES = ("T", "J_o", *DENSE_SCHEDULE)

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
        return self.d + lg(self.C + 2)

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
            f"{name}={brief(value).lstrip('≈')}{'*' * self.are_the_papers([name])}"
            for name, value in self.values(names).items()
        )

    def __repr__(self) -> str:
        return f"Parameters(d={self.d} k={brief(self.k)} {self.text()}; * the paper's value)"


def paper_parameters(
    rows: Any, cols: Any = None, accuracy: int | None = None, settings: Settings | None = None
) -> Parameters:
    """The paper's value for all that `settings` leaves unset. The accuracy defaults to 2D."""
    margins, settings = as_margins(rows, cols), checked_settings(settings)
    parameters = Parameters(
        dimension_bound(margins), margins.total, checked_accuracy(accuracy) or 1
    )
    for name, formula in PAPER_FORMULAS.items():
        parameters = parameters.with_values({name: settings.get(name, formula(parameters))})
    if accuracy is None:
        return paper_parameters(margins, None, default_accuracy(parameters.D), settings)
    return parameters


def parameters_about(parameters: Parameters, names: Iterable[str] | None = None) -> dict[str, Any]:
    """The JSON keys that say which values were used, and which of them are the paper's."""
    values = parameters.values() if names is None else parameters.values(names)
    settable = (name for name in values if name in SETTABLE)
    papers = [name for name in settable if parameters.are_the_papers([name])]
    return {"parameters": parameters_json(values), "paper_values": papers}


def default_accuracy(correction_bits: int) -> int:
    """The larger of 8 and 2D, which meets the conditions of Theorem 6.4."""
    return max(8, 2 * correction_bits)


def checked_accuracy(accuracy: Any) -> int | None:
    if accuracy is not None and as_count(accuracy, "the accuracy") < 1:
        raise InputError("the accuracy must be at least 1")
    return None if accuracy is None else int(accuracy)


def checked_settings(settings: Mapping[str, Any] | None) -> dict[str, int]:
    for name in settings or {}:
        if name not in SETTABLE:
            reason = "is derived from the others" if name in ("d", "b", "h", "R") else "is unknown"
            reason = "is set by --accuracy" if name in ("k", "K") else reason
            raise InputError(f"parameter {name!r} {reason}; choose from {', '.join(SETTABLE)}")
    values = {
        name: as_count(value, f"parameter {name}") for name, value in (settings or {}).items()
    }
    bits = max(values.get("q_s", 0), values.get("q_bin", 0))
    require(f"making proposals of {brief(bits)} bits", seconds=bits**2 // 10**6)
    return values


def insist(condition: bool, statement: str, found: str) -> None:
    """Raise if one of the conditions that make the algorithm well defined is missed."""
    if not condition:
        raise ParameterError(f"the algorithm needs {statement}, but {found}")
