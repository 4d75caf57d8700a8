"""Which instances a sweep takes. No instance is dropped as symmetric: row order matters."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from math import comb

from tablelaw.enumerate.paper.layout import distinct_layouts
from tablelaw.enumerate.paper.parameters import paper_values
from tablelaw.enumerate.spaces.margins import Margins, all_margins
from tablelaw.proofs_checks.claim import Part
from tablelaw.proofs_checks.instance import DEFAULT_EFFORT
from tablelaw.proofs_checks.jobs import Job
from tablelaw.proofs_checks.registry import PARTS, select
from tablelaw.runtime.arguments import expect_one_of
from tablelaw.runtime.budget import require, roughly
from tablelaw.runtime.errors import InputError
from tablelaw.verify.choices import Choices

SWEEPS = ("quick", "deep")

_GRAPH = select(
    [
        "lemma-2.1",
        "lemma-2.2",
        "proposition-2.3",
        "lemma-4.1",
        "lemma-4.2/transport",
        "lemma-4.2/unsoftened",
        "theorem-4.3",
        "proposition-6.1",
        "sharp-small-entry",
        "sharp-shift",
    ]
)
_SOFTENED = select(
    [
        "definition-3.1",
        "lemma-3.2",
        "lemma-3.3",
        "proposition-3.4",
        "lemma-4.2/flow",
        "definitions/softened",
    ]
)
_DENSE = select(
    [
        "theorem-5.1/geometry",
        "proposition-5.2",
        "lemma-5.3/penalty",
        "proposition-5.5/reversible",
        "proposition-5.5/holding",
        "proposition-5.5/conductance",
        "definitions/bins",
        "definitions/unlisted",
    ]
)
_ACCURACY = select(
    [
        "theorem-1.1/bounded",
        "theorem-1.1/exact",
        "theorem-5.1/accuracy",
        "proposition-5.5/mixing",
        "theorem-6.2",
        "theorem-6.4/nonnegative",
    ]
)
_ALL = [part for part in PARTS if part.uses is not None]
_SAMPLER = [part for part in _ALL if part not in _SOFTENED]

# Long enough for every mechanism to act, and short enough for thousands of instances.
_SHORT = {"T": 8, "J_o": 3, "H": 4, "J_D": 2, "offset_bits": 2}
_HUGE = 10**40


def _job(
    parts: Iterable[Part],
    rows: Sequence[int],
    cols: Sequence[int],
    paper: bool = False,
    accuracy: int | None = None,
    effort: int = DEFAULT_EFFORT,
    **settings: int,
) -> Job:
    margins = Margins(tuple(rows), tuple(cols))
    return Job(tuple(parts), margins, Choices(settings, accuracy, paper), effort)


def _layouts(margins: Margins) -> Iterator[dict[str, int]]:
    """The paper's graph, then each threshold that gives another block, with L = 1 and L = 2."""
    yield {}
    for layout, padding in product(distinct_layouts(margins, 0), (1, 2)):
        if layout.large_cells:
            yield {"U": layout.U, "L": padding}


def _small_instances(shape: tuple[int, int], total: int, least_lines: int = 1) -> Iterator[Margins]:
    shapes = list(product(*(range(min(least_lines, most), most + 1) for most in shape)))
    for size, (m, n) in product(range(total + 1), shapes):
        yield from all_margins((m, n), size)


def shape_sweep(shape: tuple[int, int], total: int, effort: int = 4) -> list[Job]:
    """Every claim on every pair of margins with at most this shape and this total."""
    if min(shape) < 1 or total < 0:
        raise InputError("the shape must be at least 1x1, and the total at least 0")
    require("a sweep of this size", memory=max(total + 1, shape[0] * shape[1]) * 2**19)
    count = comb(total + shape[0] - 1, total) * comb(total + shape[1] - 1, total)
    require(f"a sweep of at least {roughly(count)} instances", memory=count * 2**19)
    return [
        Job(
            tuple(_ALL),
            margins,
            Choices((layout or paper_values(margins, 1, {}).values(["q_s"])) | _SHORT),
            effort=effort,
        )
        for margins in _small_instances(shape, total)
        for layout in _layouts(margins)
    ]


def _graphs(instances: Iterable[Margins]) -> Iterator[Job]:
    return (
        Job(tuple(_GRAPH), m, Choices(layout, paper=not layout))
        for m in instances
        for layout in _layouts(m)
    )


def standalone_jobs() -> list[Job]:
    return [Job((part,)) for part in PARTS if part.uses is None]


def _quick() -> list[Job]:
    d = 19  # for 2×2
    conditions = {"U": 2, "L": 0, "B": 16 * d**3, "A": 16 * d**2, "allowance": d, "q_bin": 8}
    return [
        *standalone_jobs(),
        _job(_ALL, (2, 2), (2, 2)),
        _job(_ALL, (1, 3, 3), (3, 4), U=2, L=1, accuracy=6, D=3),
        _job(_SAMPLER, (1, 4, 4), (1, 4, 4), U=2, L=1, accuracy=4),
        _job(_SAMPLER, (3, 3), (2, 2, 2), U=2, L=0, B=1, A=2),
        _job(_SAMPLER, (7, 5), (6, 6), U=2, L=0, B=2, A=2, allowance=1),
        _job(_SAMPLER, (5,), (2, 0, 3)),
        _job(_SAMPLER, (0, 0), (0, 0)),
        _job(_SOFTENED, (3, 4), (2, 2, 3), U=3, L=1),
        _job(_SOFTENED, (1, 2, 2), (2, 1, 2), U=2, L=1),
        _job(_SOFTENED, (2, 1), (1, 1, 1)),
        Job(tuple(_DENSE), Margins((250_000, 300_000), (230_000, 320_000)), Choices(conditions)),
        _job(select(["lemma-2.2", "sharp-small-entry"]), (10**6, 2 * 10**6), (10**6, 2 * 10**6)),
        _job(select(["lemma-2.2", "sharp-small-entry"]), (10**7, 10**9, 3), (10**9, 3, 10**7)),
        _job(_SAMPLER, (3, 3), (3, 3), paper=True, accuracy=20),
        _job(
            _GRAPH + _DENSE + _ACCURACY,
            (2, _HUGE, _HUGE),
            (3, _HUGE, _HUGE - 1),
            paper=True,
            accuracy=20,
        ),
        _job(
            _DENSE + _ACCURACY,
            (3 * _HUGE, 2 * _HUGE),
            (_HUGE, _HUGE + 1, 3 * _HUGE - 1),
            paper=True,
            effort=10,
        ),
        _job(_DENSE, (8000, 9000, 7000), (9500, 6000, 8500), effort=70, U=2, L=0, B=100, A=40),
        _job(_DENSE, (700, 500), (300, 500, 400), effort=40, U=2, L=0, B=4, A=3, allowance=1),
        _job(_DENSE, (900, 700), (1100, 500), effort=40, U=2, L=0, B=70, A=25, allowance=2),
        *_graphs(_small_instances((2, 3), 4, least_lines=2)),
        *_graphs(m for size in range(2, 4) for m in all_margins((3, 2), size)),
        *_graphs([Margins((2, 2, 2), (2, 2, 2)), Margins((2, 6, 7), (2, 5, 8))]),
    ]


def _deep() -> list[Job]:
    block = (1, *[_HUGE] * 3)
    chosen = [
        *_quick(),
        _job(_ALL, (4, 3), (2, 3, 2), effort=400),
        _job(_ALL, (2, 2, 2), (2, 2, 2)),
        _job(_ALL, (1, 4, 4), (1, 4, 4), U=2, L=1, effort=400),
        _job(_SAMPLER, (4, 3), (2, 3, 2), paper=True),
        _job(_GRAPH, block, block, paper=True),
        *_graphs(all_margins((3, 3), 5)),
        *_graphs([Margins((4, 4, 4), (4, 4, 4))]),
        *shape_sweep((3, 3), 3),
    ]
    return list({job.key: job for job in chosen}.values())


def named_sweep(name: str) -> list[Job]:
    expect_one_of(name, SWEEPS, "sweep")
    return _quick() if name == "quick" else _deep()


def narrowed(jobs: Iterable[Job], parts: Sequence[Part]) -> list[Job]:
    """The jobs with only these parts. Conjectures go on every instance small enough to list."""
    conjectures = {part.id for part in parts if part not in PARTS}
    kept = []
    for job in jobs:
        small = job.margins is not None and job.margins.total < 1000
        taken = {part.id for part in job.parts}.union(conjectures if small else ())
        wanted = [part for part in parts if part.id in taken]
        kept += [replace(job, parts=tuple(wanted))] if wanted else []
    return kept
