"""`tablelaw audit`: a verdict on a user's sampler, chain or draws."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

import tablelaw
from tablelaw.cli.app import app, command
from tablelaw.cli.bounds_options import CellBounds
from tablelaw.cli.options import (
    AsJson,
    MarginOptions,
    Require,
    option,
    print_json,
)
from tablelaw.cli.output_files import Plot, draw_after_verdict
from tablelaw.cli.settings import read_shape
from tablelaw.cli.streams import prints_to_stderr
from tablelaw.runtime.errors import InputError

if TYPE_CHECKING:
    from tablelaw.audit.report import Audit

_NO_COLUMN = ""


class Order(StrEnum):
    ROW = "row"
    COLUMN = "column"


@dataclass(frozen=True)
class Audited:
    sampler: Annotated[
        str | None, option("FILE.py:NAME", "A function (rows, cols, rng) -> table or None.")
    ] = None
    chain: Annotated[
        str | None, option("FILE.py:NAME", "A step (table, rng) -> table or None.")
    ] = None
    draws: Annotated[str | None, option("FILE", "A file of drawn tables; - is stdin.")] = None


@dataclass(frozen=True)
class ForAll:
    law: Annotated[
        str, option("LAW", "uniform, hypergeometric, or FILE.py:NAME for a table's weight.")
    ] = "uniform"
    alpha: Annotated[
        str | None, option("RATE", "The false-alarm rate of tests on draws.  [default: 0.001]")
    ] = None
    seed: Annotated[int, option("N", "The seed of real runs, and of resampling by weight.")] = 0


@dataclass(frozen=True)
class ImportanceWeights:
    weights: Annotated[
        str | None,
        option("[COLUMN]", "Importance weights: a column of --draws, or what --sampler returns."),
    ] = None
    log_weights: Annotated[str | None, option("[COLUMN]", "The same, as logarithms.")] = None


@dataclass(frozen=True)
class ForFunctions:
    tolerance: Annotated[
        str | None, option("TV", "The largest distance that is no fault.  [default: 1e-9]")
    ] = None
    max_paths: Annotated[
        int | None, option("N", "The most paths.  [default: 1000000, if that takes seconds]")
    ] = None
    runs: Annotated[
        int | None, option("N", "The real runs.  [default: 10000, if that takes seconds]")
    ] = None
    up_to: Annotated[
        int | None, option("N", "Without margins, sweep totals up to this.  [default: 4]")
    ] = None
    arrays: Annotated[
        bool, typer.Option("--arrays", help="Pass the function NumPy arrays, not lists.")
    ] = False
    rng: Annotated[
        str | None, option("KIND", "Random, Generator, RandomState or mixed.  [default: by trial]")
    ] = None


@dataclass(frozen=True)
class ForDraws:
    thin: Annotated[
        int | None, option("N", "Test every Nth draw.  [default: as correlation requires]")
    ] = None
    shape: Annotated[
        str | None, option("MxN", "The shape of flattened draws, if they do not show it.")
    ] = None
    order: Annotated[
        Order | None, typer.Option(help="How draws were flattened: R and Julia go by column.")
    ] = None


@command("audit")
def audit(
    *,
    audited: Audited,
    where: MarginOptions,
    bounds: CellBounds,
    for_all: ForAll,
    importance: ImportanceWeights,
    for_functions: ForFunctions,
    for_draws: ForDraws,
    require: Require = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> int:
    """Audit your own sampler, Markov chain or file of draws."""
    from tablelaw.exact.result import exit_status

    if len(_given(audited)) != 1:
        raise InputError("give exactly one of --sampler, --chain and --draws")
    if audited.chain is not None:
        _refuse(importance, "--sampler and --draws")
    if audited.draws is None:
        _refuse(for_draws, "--draws")
        options = _function_options(for_functions, importance, require is not None)
    else:
        _refuse(for_functions, "--sampler and --chain")
        options = _draws_options(audited.draws, for_draws, importance)
    instance = where.instance() if where.is_given else None
    if instance is not None and for_functions.up_to is not None:
        raise InputError("--up-to sets the size of a sweep; leave it or the margins out")

    [(kind, source)] = _given(audited).items()
    options |= _given(for_all) | {"bounds": bounds.read()}
    with prints_to_stderr():
        report: Audit = getattr(tablelaw, f"audit_{kind}")(source, instance, **options)
    if as_json:
        print_json(report.to_json(), report.space)
    else:
        print(report)
    status = exit_status([report.verdict], require is not None)
    return draw_after_verdict(plot, lambda pictures: pictures.audit(report), status)


class _WithOptionalColumns(TyperCommand):
    """A sampler's weights are in no column, and Typer has no options whose value is optional."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words = []
        for word, following in zip(args, [*args[1:], "--"], strict=False):
            is_bare = word in ("--weights", "--log-weights") and following.startswith("--")
            words += [word, _NO_COLUMN] if is_bare else [word]
        return super().parse_args(ctx, words)


app.registered_commands[-1].cls = _WithOptionalColumns

_Group = Audited | ForAll | ImportanceWeights | ForFunctions | ForDraws


def _given(group: _Group) -> dict[str, object]:
    return {name: x for name, x in asdict(group).items() if x is not None and x is not False}


def _refuse(group: _Group, rightful: str) -> None:
    for name in _given(group):
        raise InputError(f"{_flag(name)} applies only to {rightful}")


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _function_options(
    given: ForFunctions, importance: ImportanceWeights, must_hold: bool
) -> dict[str, object]:
    from tablelaw.explore.rng_law import MOST_PATHS

    for name, column in _given(importance).items():
        if column != _NO_COLUMN:
            raise InputError(
                f"a sampler returns its weights, so {_flag(name)} takes no column, but {column!r} "
                "follows it; put a table's file first"
            )
    # A requirement must not depend on how fast the machine is.
    unhurried: dict[str, object] = {"max_paths": MOST_PATHS} if must_hold else {}
    return unhurried | _given(given) | dict.fromkeys(_given(importance), True)


def _draws_options(file: str, given: ForDraws, importance: ImportanceWeights) -> dict[str, object]:
    from tablelaw.cli.inputs import announce_draws

    if _NO_COLUMN in _given(importance).values():
        raise InputError("say which column of the draws holds the weights, by name or by number")
    shape = read_shape(given.shape) if given.shape else None
    reading = {"shape": shape, "on_read": partial(announce_draws, file)}
    return _given(given) | _given(importance) | reading
