"""A statistical test of the tables that a sampler in any language has drawn."""

import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from flint import arb
from gmpy2 import mpq
from numpy.typing import NDArray

from tablelaw.audit import evidence
from tablelaw.audit.evidence import Cell, Evidence
from tablelaw.audit.layout import Arranged, arrange, row_keys
from tablelaw.audit.pvalues import deviation_bound
from tablelaw.audit.report import (
    SHOWN,
    Audit,
    Compared,
    as_probability,
    excess,
    labelled,
    masses_of,
    other_law,
    weight_lines,
)
from tablelaw.enumerate.spaces.counting import count_tables
from tablelaw.enumerate.spaces.margins import Margins, Table, as_margins
from tablelaw.exact.enclosure import Ball, Enclosure, ball, precise
from tablelaw.exact.json_forms import jsonable
from tablelaw.exact.numbers import Rational, brief, outcome_text
from tablelaw.exact.result import Verdict
from tablelaw.files.draw_file import as_draws, read_draws
from tablelaw.laws.law import Law
from tablelaw.runtime.errors import InputError, OverBudget
from tablelaw.truth.laws import law_name, table_law
from tablelaw.truth.marginals import cell_marginals

ALPHA = 0.001
FEW_TABLES = 20_000  # up to this many, whole tables are tested too
_LEAST_P = mpq(1, 10**300)  # a smaller bound on a p-value is reported as this


@dataclass(frozen=True, repr=False, kw_only=True)
class DrawsAudit(Audit):
    """`cases` is the number of draws, and `found` holds frequencies if the tables are few.

    `p_value` bounds the combined p-value from above, and `tests` has each test's own. With
    confidence 1 − `alpha` each, the sampler's law is within `tv_bound` of the target, and each
    cell's distribution function within `marginal_bound`.
    """

    alpha: Rational
    p_value: Rational
    tests: Mapping[str, Rational] = field(default_factory=dict)
    wrong_margins: int = 0
    correlated: bool = False
    matches: str | None = None  # the other law, if the draws failed and are consistent with it
    never_drawn: int | None = None
    tv_bound: Rational | None = None
    marginal_bound: Rational | None = None
    cell_counts: Mapping[Cell, Mapping[int, int]] = field(default_factory=dict)
    cell_laws: Mapping[Cell, Law] = field(default_factory=dict)

    def cell_marginal(self, i: int, j: int) -> list[Compared]:
        if not self.cell_laws:
            return []
        counts, law = self.cell_counts[i, j], self.cell_laws[i, j]
        return [Compared(v, mpq(counts.get(v, 0), self.cases), p) for v, p in law.items()]

    def to_json(self) -> dict[str, Any]:
        names = (
            *("alpha", "p_value", "tests", "wrong_margins", "correlated", "matches"),
            *("never_drawn", "tv_bound", "marginal_bound"),
        )
        return super().to_json() | {name: jsonable(getattr(self, name)) for name in names}


def audit_draws(
    draws: Any,
    rows: Any = None,
    cols: Any = None,
    *,
    law: str = "uniform",
    alpha: Any = ALPHA,
    shape: tuple[int, int] | None = None,
    order: str | None = None,
) -> DrawsAudit:
    """Test whether `draws`, a file or an array of tables, are independent draws from `law`.

    If they are, the verdict is `fails` with chance at most `alpha`, whatever their number.
    Margins come from the draws unless they are given. So does the layout of flattened tables,
    unless `shape` and `order` ("row" or "column") say what it is.

    >>> audit_draws([[[1, 0], [0, 1]]] * 40).verdict
    'fails'
    """
    law = law_name(law)
    rate = as_probability(alpha, "false-alarm rate")
    if not rate:
        raise InputError("the false-alarm rate must be above 0")
    margins = None if rows is None and cols is None else as_margins(rows, cols)
    is_file = isinstance(draws, str | os.PathLike)
    arranged = arrange(read_draws(draws) if is_file else as_draws(draws), margins, shape, order)
    margins = arranged.margins
    audit = DrawsAudit(
        id="draws",
        verdict=Verdict.FAILS,
        cases=len(arranged.tables),
        bound=rate,
        instance=margins.to_json(),
        margins=margins,
        law=law,
        notes=arranged.notes,
        alpha=rate,
        p_value=mpq(0),
    )
    with precise():
        audit = _misfits(audit, arranged) if len(arranged.misfits) else _test(audit, arranged)
    if not is_file or audit.verdict != Verdict.FAILS:
        return audit
    options = (
        f" --rows {outcome_text(margins.rows)} --cols {outcome_text(margins.cols)}"
        + f" --order {order}" * bool(order)
        + f" --law {law}" * (law != "uniform")
        + f" --alpha {alpha}" * (rate != mpq(str(ALPHA)))
    )
    return replace(audit, repeat=f"tablelaw audit --draws {shlex.quote(os.fspath(draws))}{options}")


def _as_table(array: NDArray[Any]) -> Table:
    return tuple(map(tuple, array.tolist()))


def _misfits(audit: DrawsAudit, arranged: Arranged) -> DrawsAudit:
    shown = {int(k) + 1: _as_table(arranged.tables[k]) for k in arranged.misfits[:SHOWN]}
    texts = [
        f"draw {number:,}: {outcome_text(table)} has "
        + ("a negative entry" if min(map(min, table)) < 0 else str(Margins.of(table)))
        for number, table in shown.items()
    ]
    wrong, (number, table) = len(arranged.misfits), next(iter(shown.items()))
    return replace(
        audit,
        summary=f"Not a table with these margins: {wrong:,} of the {audit.cases:,} draws.",
        witness={"draw": number, "table": table},
        findings=tuple(labelled("wrong margins", texts, wrong)),
        wrong_margins=wrong,
    )


class _Sample:
    """Draws with the right margins, counted by cell and by table."""

    def __init__(self, arranged: Arranged) -> None:
        self.tables, self.margins = arranged.tables, arranged.margins
        self.size = len(self.tables)
        cells = product(*map(range, self.margins.shape))
        self.columns = {(i, j): self.tables[:, i, j] for i, j in cells}
        self.cell_counts = {cell: _tally(column) for cell, column in self.columns.items()}
        self.has_few_tables = count_tables(self.margins) <= FEW_TABLES

    @cached_property
    def table_counts(self) -> dict[Table, int]:
        free = [column for (i, j), column in self.columns.items() if i and j]
        keys = row_keys(free) if free else np.zeros(self.size, np.int64)
        distinct, counts = np.unique(keys, return_counts=True)
        example = np.empty(len(distinct), np.intp)
        example[np.searchsorted(distinct, keys)] = np.arange(self.size)
        return dict(zip(map(_as_table, self.tables[example]), counts.tolist(), strict=True))

    def against(self, law: str) -> tuple[dict[str, Evidence], dict[Cell, Law], dict[Any, Rational]]:
        """Each test's evidence, with the cells' laws and (if they are few) the tables'."""
        marginals = cell_marginals(self.margins, law=law)
        marginals.require_all_laws()
        cell_laws = {cell: marginals[cell] for cell in self.columns}
        tests = {"cell marginals": evidence.cell_values(self.cell_counts, cell_laws, self.size)}
        if not self.has_few_tables:
            return tests, cell_laws, {}
        whole = table_law(self.margins, law=law)
        target = masses_of(whole)
        tests["single tables"] = evidence.single_tables(self.table_counts, whole, self.size)
        tests["all tables"] = evidence.all_tables(self.table_counts, target, self.size)
        return tests, cell_laws, target

    def fits(self, law: str, alpha: Rational) -> bool:
        try:
            tests = self.against(law)[0]
        except OverBudget:
            return False
        return all(_rational(test.p) * len(tests) > alpha for test in tests.values())


def _tally(column: NDArray[Any]) -> dict[int, int]:
    """How often each value occurs, in increasing order of the values."""
    least = int(column.min())
    if int(column.max()) - least > 4 * len(column):
        values, counts = np.unique(column, return_counts=True)
    else:
        counts = np.bincount(column - least)
        values, counts = np.flatnonzero(counts) + least, counts[counts > 0]
    return dict(zip(values.tolist(), counts.tolist(), strict=True))


def _rational(p: Ball) -> Rational:
    return _LEAST_P if p < ball(_LEAST_P) else Enclosure.around(p).rationals()[1]


def _rounded_up(bound: Ball) -> Rational:
    return min(mpq(1), mpq(int((bound * 10**4).upper().ceil().unique_fmpz()), 10**4))


def _p_text(p: Rational) -> str:
    return "p < 1e-300" if p <= _LEAST_P else f"p ≤ {float(p):.2g}"


def _test(audit: DrawsAudit, arranged: Arranged) -> DrawsAudit:
    sample, n, alpha = _Sample(arranged), audit.cases, audit.alpha
    tests, cell_laws, target = sample.against(audit.law)
    tests["independence"] = evidence.dependence(sample.columns, sample.cell_counts, n)
    p_values = {name: _rational(test.p) for name, test in tests.items()}
    # Each test has an equal share of the false-alarm rate.
    rejecting = [name for name in p_values if p_values[name] * len(tests) <= alpha]
    found = {t: mpq(c, n) for t, c in sorted(sample.table_counts.items())} if target else {}
    findings = [("draws", brief(n))]
    if target:
        findings.append(
            ("tables", f"{len(target):,}, of which {len(target) - len(found):,} never drawn")
        )
    for name, p in p_values.items():
        findings.append((name, _p_text(p) + f": {tests[name].seen}" * (name in rejecting)))
    audit = replace(
        audit,
        p_value=min(mpq(1), min(p_values.values()) * len(tests)),
        tests=p_values,
        found=found,
        target=target,
        findings=tuple(findings),
        never_drawn=len(target) - len(found) if target else None,
        cell_counts=sample.cell_counts,
        cell_laws=cell_laws,
    )
    if "independence" in rejecting:
        summary = (
            "The draws are correlated, so the false-alarm rate does not hold for the tests of "
            "their law. Thin the chain, or start it afresh for each draw."
        )
        witness = tests["independence"].witness
        return replace(audit, summary=summary, witness=witness, correlated=True)
    if not rejecting:
        return _with_bias_bounds(audit)
    other = other_law(audit.law)
    is_other = sample.fits(other, alpha)
    note = f"They are consistent with the {other} law; if that is meant, pass --law {other}."
    witnesses = [tests[name].witness for name in sorted(rejecting, key=p_values.__getitem__)]
    return replace(
        audit,
        summary=f"The draws are not {audit.law}, at a false-alarm rate of {float(alpha):g}.",
        witness=next(filter(None, witnesses), None) or audit.overweighted(1)[0].outcome,
        findings=(*findings, *weight_lines(found, target)),
        matches=other if is_other else None,
        notes=(*audit.notes, *[note] * is_other),
    )


def _with_bias_bounds(audit: DrawsAudit) -> DrawsAudit:
    """Say how far from the target a sampler could be, and still have given these draws."""
    n, alpha, laws = audit.cases, audit.alpha, audit.cell_laws
    gap = max(evidence.largest_cdf_gap(audit.cell_counts[c], law, n) for c, law in laws.items())
    marginal_bound = _rounded_up(ball(gap) + deviation_bound(n, alpha / (2 * len(laws))))
    missed = [f"a shift of up to {float(marginal_bound):g} in a cell's distribution function"]
    tv_bound, notes = None, []
    if audit.target:
        # The expected distance of n draws from their own law is at most √((K − 1)/n) / 2.
        noise = (arb(len(audit.target) - 1) / n).sqrt() / 2 + deviation_bound(n, alpha)
        tv_bound = _rounded_up(ball(excess(audit.found, audit.target)) + noise)
        missed.append(f"a TV distance of up to {float(tv_bound):g}")
    else:
        notes.append(
            "There are too many tables to test them whole. This speaks of the cells' marginals "
            "alone: a law with the right marginals would pass, however wrong."
        )
    return replace(
        audit,
        verdict=Verdict.CONSISTENT,
        summary=f"Nothing wrong was found, at a false-alarm rate of {float(alpha):g}.",
        findings=(*audit.findings, *labelled("could have missed", missed)),
        notes=(*audit.notes, *notes),
        tv_bound=tv_bound,
        marginal_bound=marginal_bound,
    )
