"""A statistical verdict on the tables that a sampler in any language has drawn."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from math import inf
from reprlib import repr as shortened

import numpy as np
from gmpy2 import mpq
from numpy.typing import ArrayLike, NDArray

from tablelaw.audit.arrangement import Arranged, arrange
from tablelaw.audit.examination import Examiner
from tablelaw.audit.findings import SHOWN, AuditMethod, Ground
from tablelaw.audit.narrowing import with_second_verdict
from tablelaw.audit.outputs import Defect, OutputReader
from tablelaw.audit.plan import (
    ALPHA,
    Options,
    Probability,
    Weighing,
    as_positive,
    as_rate,
    audit_command,
)
from tablelaw.audit.report import DrawsAudit
from tablelaw.audit.target import LawLike, TargetLaw, as_aim
from tablelaw.audit.weights import as_logs, sample_mean
from tablelaw.enumerate.spaces.bounds import BoundsLike, as_bounds
from tablelaw.enumerate.spaces.margins import Lines, as_count
from tablelaw.enumerate.spaces.space import Space, SpaceLike, as_space
from tablelaw.exact.arrays import Floats, Indices
from tablelaw.exact.result import Verdict
from tablelaw.explore.discrete import exact_value
from tablelaw.files.draw_file import as_draws, read_draws, read_weighted_draws
from tablelaw.files.draw_shapes import Shape, as_shape
from tablelaw.runtime.arguments import expect
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.storage import PathLike
from tablelaw.truth.laws import UNIFORM, as_tuples

DrawsLike = PathLike | ArrayLike | Iterator[ArrayLike]
WeightsLike = str | int | Iterable[object] | None  # a file's column, or a weight for each draw


def audit_draws(
    draws: DrawsLike,
    rows: SpaceLike | None = None,
    cols: Lines | None = None,
    *,
    law: LawLike = UNIFORM,
    bounds: BoundsLike = None,
    zero_diagonal: bool = False,
    alpha: Probability = ALPHA,
    shape: Shape | None = None,
    order: str | None = None,
    thin: int | None = None,
    weights: WeightsLike = None,
    log_weights: WeightsLike = None,
    seed: int = 0,
    on_read: Callable[[Indices], None] | None = None,
) -> DrawsAudit:
    """Test whether `draws`, a file or an array of tables, come from `law`.

    If they do, independently, the verdict is `fails` with chance at most `alpha`, whatever their
    number. Correlated draws are thinned, by `thin` if it is given. Margins come from the draws
    unless they are given. So does the layout of flattened tables, unless `shape` and `order`
    ("row" or "column") say what it is. `seed` serves to resample weighted draws, and `on_read` is
    shown the numbers in a file.

    >>> audit_draws([[[1, 0], [0, 1]]] * 40).verdict
    'fails'
    """
    aim, rate, limits = as_aim(law), as_rate(alpha), as_bounds(bounds, zero_diagonal)
    weighing = Weighing.of(weights is not None, log_weights is not None)
    given = log_weights if weights is None else weights
    if rows is None and cols is not None:
        raise InputError("give the row margins too, or neither to take them from the draws")
    space = None if rows is None else as_space(rows, cols, limits)
    shape = None if shape is None else as_shape(shape)
    array, logs = _read(draws, shape or (space.shape if space else None), given, weighing)
    if on_read is not None:
        expect(on_read, Callable, "on_read", "a function")  # type: ignore[arg-type]
        on_read(array)
    numbers = np.arange(len(array)) if logs is None else np.flatnonzero(logs > -inf)
    if not len(numbers):
        raise InputError("every draw has weight 0")
    alive = array if len(numbers) == len(array) else array[numbers]
    arranged = arrange(alive, space.margins if space else None, shape, order)
    target = TargetLaw(space or Space(arranged.margins, limits), aim)
    target.space.require_tables()
    is_column = isinstance(given, str | int)
    options: Options = {
        "order": order,
        "alpha": None if rate == ALPHA else rate,
        "thin": thin,
        weighing or "weights": given,
        "seed": seed or None,
    }
    is_repeatable = isinstance(draws, str | os.PathLike) and (given is None or is_column)
    job = _DrawsJob(
        arranged,
        numbers,
        len(array),
        None if logs is None else logs[numbers],
        rate,
        None if thin is None else as_positive(thin, "the thinning"),
        as_count(seed, "the seed"),
        str(draws) if is_repeatable else None,
        options,
    )
    return with_second_verdict(target, job.audit, job.keeps_to)


@dataclass(frozen=True)
class _DrawsJob:
    """The draws of positive weight, and their `numbers` from 0 among all the `tries`."""

    arranged: Arranged
    numbers: Indices
    tries: int
    logs: Floats | None
    alpha: mpq
    thin: int | None
    seed: int
    source: str | None
    options: Options

    def keeps_to(self, target: TargetLaw) -> bool:
        return not self._outside(target).any()

    def audit(self, target: TargetLaw) -> DrawsAudit:
        audit = DrawsAudit(
            id="draws",
            verdict=Verdict.FAILS,
            cases=self.tries,
            bound=self.alpha,
            instance=target.space.to_json(),
            space=target.space,
            law=target.aim.name,
            method=AuditMethod.DRAWS,
            ground=Ground.DEFECTS,
            alpha=self.alpha,
            reading=self.arranged.reading,
        )
        outside = np.flatnonzero(self._outside(target))
        if len(outside):
            audit = self._with_misfits(audit, target, outside)
        else:
            audit = self._examined(audit, target)
        return audit.finished(audit_command("draws", self.source, target, self.options))

    def _outside(self, target: TargetLaw) -> NDArray[np.bool_]:
        tables, space = self.arranged.tables, target.space
        outside = np.zeros(len(tables), bool)
        outside[self.arranged.misfits] = True
        if space.is_bounded:
            outside |= (tables > np.array(space.caps)).any(axis=(1, 2))
        if target.aim.weight:
            outside |= np.array([target.excludes(table) for table in as_tuples(tables)])
        return outside

    def _with_misfits(self, audit: DrawsAudit, target: TargetLaw, outside: Indices) -> DrawsAudit:
        reader, first, misfits = OutputReader(target), outside[:SHOWN], {}
        for k, table in zip(first, as_tuples(self.arranged.tables[first]), strict=True):
            defect = reader.read(table)
            assert isinstance(defect, Defect)
            misfits[int(self.numbers[k]) + 1] = table, defect
        number, (table, _) = next(iter(misfits.items()))
        witness = {"draw": number, "table": table}
        return replace(audit, witness=witness, wrong_margins=len(outside), misfits=misfits)

    def _examined(self, audit: DrawsAudit, target: TargetLaw) -> DrawsAudit:
        tables, logs, thin = self.arranged.tables, self.logs, self.thin
        examiner = Examiner(target, self.alpha, seed=self.seed)
        if thin is None:
            examined = examiner.as_chain(tables, logs)
        elif thin > len(tables):
            raise InputError(f"a thinning of {thin:,} leaves none of the {len(tables):,} draws")
        else:
            kept = slice(thin - 1, None, thin)
            examined = examiner.as_independent(tables[kept], None if logs is None else logs[kept])
            examined = replace(examined, thinning=thin)
        mean_weight = None if logs is None else sample_mean(logs, self.tries, target)
        return replace(audit.examined(examined, target), mean_weight=mean_weight)


def _read(
    draws: DrawsLike, shape: Shape | None, given: WeightsLike, weighing: Weighing | None
) -> tuple[Indices, Floats | None]:
    """The draws, and the logarithms of their weights."""
    is_file = isinstance(draws, str | os.PathLike)
    path = os.fspath(draws) if isinstance(draws, os.PathLike) else str(draws) if is_file else ""
    if weighing and isinstance(given, str | int):
        if not is_file or isinstance(given, bool):
            raise InputError("the weights must be one number for each draw, or a file's column")
        array, weights = read_weighted_draws(path, str(given), shape)
        if weighing is Weighing.PLAIN and None in weights:
            raise InputError(f"{path}: a weight is -inf; for logarithms, pass --log-weights")
    else:
        array = read_draws(path, shape) if is_file else as_draws(draws)  # type: ignore[arg-type]
        if weighing is None:
            return array, None
        weights = _as_weights(given, len(array), weighing)
    if weighing is Weighing.PLAIN and any(weight and weight < 0 for weight in weights):
        raise InputError("a weight is negative; for logarithms, pass --log-weights")
    return array, as_logs(weights, weighing)


def _as_weights(given: object, size: int, weighing: Weighing) -> list[mpq | None]:
    if not isinstance(given, Iterable):
        raise InputError(f"the weights must be one number for each draw, not {shortened(given)}")
    weights: list[mpq | None] = []
    for number, weight in enumerate(given.tolist() if hasattr(given, "tolist") else given, 1):
        try:
            is_zero = weighing is Weighing.LOGS and weight == -inf
            weights.append(None if is_zero else exact_value(weight))
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"weight {number:,} is {shortened(weight)}, not a number") from None
    if len(weights) != size:
        raise InputError(f"there are {size:,} draws but {len(weights):,} weights")
    return weights
