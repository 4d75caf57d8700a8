"""Notice when a `while` loop starts a round in the very state in which it started an earlier one.

From there the program's future is that of the earlier round, so a rejection loop need only be
explored for one. The state is whatever the loop's function can still read: its live variables,
its globals, and all that they reach. The frames that called it are suspended and cannot change.
"""

import dis
import inspect
from collections.abc import Callable
from functools import cache
from types import CodeType, FrameType
from typing import Any

from tablelaw.explore.snapshot import Snapshot, globals_read
from tablelaw.runtime.user_code import OWN_SOURCE

Tracer = Callable[[FrameType, str, Any], Any]

_RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_INTROSPECTION = {"locals", "globals", "vars", "eval", "exec", "_getframe", "currentframe"}
_COMPREHENSIONS = {"<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>"}
_STORES = {"STORE_FAST", "STORE_DEREF", "STORE_FAST_STORE_FAST"}
_ENDS = {"RETURN_VALUE", "RETURN_CONST", "RAISE_VARARGS", "RERAISE"}
_ALWAYS_JUMPS = {"JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT"}


def loop_tracer(
    clock: Callable[[], tuple[int, int]],
    repeat: Callable[[int], None],
    outermost: CodeType | None,
    arrive: Callable[[int, Snapshot], None],
) -> Tracer:
    """A function for `sys.settrace` that calls `repeat(depth)` when an earlier state returns.

    `clock` gives the number of branching choices made so far (the depth) and of forced ones.
    At an outer loop of the `outermost` function the state is that of the whole program, which
    other runs may share; it is passed to `arrive`, with the loop's offset.
    """

    def on_call(frame: FrameType, event: str, argument: Any) -> Tracer | None:
        nonlocal outermost
        code = frame.f_code
        if code.co_filename.startswith(OWN_SOURCE) or not (heads := live_at_loop_heads(code)):
            return None
        is_outermost = code is outermost
        if is_outermost:
            outermost = None  # a recursive call is not
        rounds: list[tuple[int, tuple[int, int], Snapshot]] = []

        def on_line(frame: FrameType, event: str, argument: Any) -> Tracer:
            if event != "line":
                return on_line
            place = frame.f_lasti
            # Above a loop's head, an enclosing `for` may advance its iterator, which is unseen.
            while rounds and rounds[-1][0] > place:
                rounds.pop()
            if place in heads and not (rounds and rounds[-1][:2] == (place, clock())):
                variables = frame.f_locals
                live = [(name in variables, variables.get(name)) for name in heads[place]]
                state = Snapshot([*live, *globals_read(code, frame.f_globals)])
                if state.complete:
                    for head, (depth, _), earlier in rounds:
                        if head == place and earlier == state:
                            repeat(depth)
                    if is_outermost and _is_outer_loop(code, place):
                        arrive(place, state)
                rounds.append((place, clock(), state))
            return on_line

        return on_line

    return on_call


@cache
def live_at_loop_heads(code: CodeType) -> dict[int, list[str]]:
    """For the offset at which each `while` loop restarts, the variables that may yet be read."""
    if code.co_flags & _RESUMABLE or _INTROSPECTION.intersection(code.co_names):
        return {}
    steps = list(dis.get_instructions(code))
    jumps = {s.offset: s.argval for s in steps if s.opcode in dis.hasjrel}
    heads = {
        target
        for offset, target in jumps.items()
        if target <= offset
        and next(s for s in steps if s.offset >= target and s.opname != "EXTENDED_ARG").opname
        != "FOR_ITER"
    }
    if not heads:
        return {}
    # Another function may read these at any time.
    shared = set(code.co_freevars) | (set(code.co_cellvars) & _captured_by_functions(code))
    live = _live_variables(code, steps, jumps)
    return {head: sorted(live[head] | shared) for head in heads}


@cache
def _is_outer_loop(code: CodeType, head: int) -> bool:
    """Whether no `for`, `with` or handler around the loop holds a value that is not a variable."""
    steps = dis.get_instructions(code)
    return not (
        any(step.opname == "FOR_ITER" and step.offset < head < step.argval for step in steps)
        or any(each.depth and each.start <= head < each.end for each in _handlers(code))
    )


def _handlers(code: CodeType) -> list[Any]:
    return list(dis.Bytecode(code).exception_entries)  # type: ignore[attr-defined]


def _captured_by_functions(code: CodeType) -> set[str]:
    captured: set[str] = set()
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            inline = inner.co_name in _COMPREHENSIONS
            captured.update(_captured_by_functions(inner) if inline else inner.co_freevars)
    return captured


def _live_variables(
    code: CodeType, steps: list[dis.Instruction], jumps: dict[int, int]
) -> dict[int, set[str]]:
    """The usual backward data flow, over jumps and exception handlers."""
    handlers = _handlers(code)
    live: dict[int, set[str]] = {step.offset: set() for step in steps}
    changed = True
    while changed:
        changed = False
        following: set[str] = set()
        for step in reversed(steps):
            now = set() if step.opname in _ENDS | _ALWAYS_JUMPS else set(following)
            if step.offset in jumps:
                now |= live[jumps[step.offset]]
            if step.opcode in dis.haslocal or step.opcode in dis.hasfree:
                names = set(step.argval) if isinstance(step.argval, tuple) else {step.argval}
                now = now - names if step.opname in _STORES else now | names
            for handler in handlers:
                if handler.start <= step.offset < handler.end:
                    now |= live[handler.target]
            changed |= now != live[step.offset]
            following = live[step.offset] = now
    return live
