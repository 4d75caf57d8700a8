"""The `tablelaw` command, and what every subcommand shares: budgets, errors and progress."""

import functools
import gc
import inspect
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from io import StringIO
from typing import Annotated, Any, get_args

import typer

import tablelaw
from tablelaw.cli.output_files import Written
from tablelaw.cli.progress import progress_bars
from tablelaw.cli.streams import discard, guarded_output, outlet, use_utf8
from tablelaw.runtime.budget import budget
from tablelaw.runtime.errors import OverBudget, SystemFailure, TablelawError
from tablelaw.runtime.interrupts import stop_at_once_on_interrupt

_INTERRUPTED = 130  # as a shell reports Ctrl-C

app = typer.Typer(
    help="Exact laws, lemma checks and ground truth for samplers of contingency tables.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Command = Callable[..., int | None]


@dataclass(frozen=True)
class Limits:
    max_memory: Annotated[
        str, typer.Option(metavar="SIZE", help="Refuse or stop a job that needs more memory.")
    ] = "4GiB"
    max_seconds: Annotated[
        float, typer.Option(metavar="S", help="Refuse or stop a job that takes longer.")
    ] = 600


def command(name: str, many_jobs: bool = False) -> Callable[[Command], Command]:
    """Register a subcommand, with the options of `Limits`.

    A parameter annotated with a dataclass stands for that class's fields, each an option. A
    command annotated `-> int` returns its verdict's status, and so goes on even if nobody reads
    its output. One with `many_jobs` applies the limits to each job itself.
    """

    def register(function: Command) -> Command:
        own = inspect.signature(function)
        limits = inspect.Parameter("limits", inspect.Parameter.KEYWORD_ONLY, annotation=Limits)
        parameters = [*own.parameters.values(), limits]
        flat = [option for each in parameters for option in _spread(each)]
        has_verdict = own.return_annotation is int

        def work(options: dict[str, Any]) -> int | None:
            _check_outputs(flat, options)
            arguments = {each.name: _gathered(each, options) for each in parameters}
            chosen = arguments.pop("limits")
            with (
                guarded_output(finish_unread=has_verdict),
                budget(chosen.max_memory, chosen.max_seconds, stop=not many_jobs),
                progress_bars(),
            ):
                return function(**arguments)
            return None  # the reader of a listing had all that it wanted

        @functools.wraps(function)
        def run(**options: object) -> None:
            raise typer.Exit(_status_of(lambda: work(options)))

        run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
        run.__annotations__ = {option.name: option.annotation for option in flat}
        app.command(name)(run)
        return function

    return register


def _spread(parameter: inspect.Parameter) -> list[inspect.Parameter]:
    if is_dataclass(parameter.annotation):
        fields = inspect.signature(parameter.annotation).parameters.values()  # type: ignore[arg-type]
        return [option for field in fields for option in _spread(field)]
    return [parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)]


def _check_outputs(flat: list[inspect.Parameter], options: dict[str, Any]) -> None:
    for option in flat:
        for mark in get_args(option.annotation):
            if isinstance(mark, Written) and options[option.name] is not None:
                mark.check(options[option.name])


def _gathered(parameter: inspect.Parameter, options: dict[str, Any]) -> Any:
    group = parameter.annotation
    if isinstance(group, type) and is_dataclass(group):
        return group(*(_gathered(f, options) for f in inspect.signature(group).parameters.values()))
    return options[parameter.name]


def _status_of(work: Callable[[], int | None]) -> int:
    """No error leaves with a traceback, or with the status of a verdict."""
    try:
        return work() or 0
    except TablelawError as error:
        return _complain(error)
    except MemoryError:
        return _complain(OverBudget("ran out of memory; lower --max-memory to refuse such work"))
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        discard(sys.stdout)
        return _complain(SystemFailure(f"the system failed: {error}"))
    except (Exception, SystemExit) as error:
        if os.environ.get("TABLELAW_DEBUG"):
            raise
        found = " ".join(f"{type(error).__name__}: {error}".split())
        return _complain(TablelawError(f"internal error, {found}; TABLELAW_DEBUG=1 shows where"))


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
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # before NumPy starts threads that spin
    use_utf8()
    sys.stderr = outlet(sys.stderr or StringIO(), OSError)
    status = _status_of(_run_app)
    gc.freeze()  # or Python walks every object again on its way out
    sys.exit(status)


def _run_app() -> int:
    if sys.stdout is None:
        raise SystemFailure("standard output is closed")
    try:
        app(prog_name="tablelaw")
    except SystemExit as end:
        outlet(sys.stdout, BrokenPipeError).flush()
        is_unread_help = isinstance(end.__context__, BrokenPipeError)  # to which Typer gives 1
        return 0 if is_unread_help else int(end.code or 0)
    return 0
