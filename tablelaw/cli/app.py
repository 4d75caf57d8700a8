"""The `tablelaw` command, and what every subcommand shares: budgets, errors and progress."""

import functools
import inspect
import os
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

import tablelaw
from tablelaw.cli.progress import progress_bars
from tablelaw.runtime.budget import budget
from tablelaw.runtime.errors import OverBudget, TablelawError
from tablelaw.runtime.interrupts import stop_at_once_on_interrupt

app = typer.Typer(
    help="Exact laws, lemma checks and ground truth for samplers of contingency tables.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_MaxMemory = Annotated[
    str, typer.Option(metavar="SIZE", help="Refuse work estimated to need more memory.")
]
_MaxSeconds = Annotated[
    float, typer.Option(metavar="S", help="Refuse a step estimated to take longer.")
]
_LIMITS = [
    inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)
    for name, kind, default in (
        ("max_memory", _MaxMemory, "4GiB"),
        ("max_seconds", _MaxSeconds, 600),
    )
]

Command = Callable[..., int | None]


def command(name: str) -> Callable[[Command], Command]:
    """Register a subcommand, with the budget options. What it returns is the exit status."""

    def register(function: Command) -> Command:
        @functools.wraps(function)
        def run(max_memory: str, max_seconds: float, **options: Any) -> None:
            try:
                with budget(max_memory, max_seconds), progress_bars():
                    status = function(**options)
                sys.stdout.flush()
            except TablelawError as error:
                status = _complain(error)
            except MemoryError:
                status = _complain(OverBudget("ran out of memory; lower --max-memory to refuse it"))
            except BrokenPipeError:
                # The reader has all it wants. Python must not try to flush again on exit.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                status = 0
            raise typer.Exit(status or 0)

        own = inspect.signature(function).parameters.values()
        run.__signature__ = inspect.Signature([*own, *_LIMITS])  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in (*own, *_LIMITS)}
        app.command(name)(run)
        return function

    return register


def _complain(error: TablelawError) -> int:
    print(f"tablelaw: {error}", file=sys.stderr)
    return error.status


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"tablelaw {tablelaw.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    sys.set_int_max_str_digits(0)  # margins and counts may have any length
    stop_at_once_on_interrupt()
    app(prog_name="tablelaw")
