"""From what the user asked for to the jobs that are run."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from tablelaw.enumerate.spaces.margins import Margins, as_count
from tablelaw.proofs_checks.baseline import BASELINE
from tablelaw.proofs_checks.claim import Part
from tablelaw.proofs_checks.conjectures import load_conjectures
from tablelaw.proofs_checks.coverage import COVERAGE
from tablelaw.proofs_checks.families import Instances, as_instances
from tablelaw.proofs_checks.jobs import Job
from tablelaw.proofs_checks.registry import PARTS, select
from tablelaw.proofs_checks.sweeps import named_sweep, narrowed, shape_sweep, standalone_jobs
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.storage import PathLike
from tablelaw.verify.choices import Choices

Claims = str | Part | Iterable[str | Part] | None


@dataclass(frozen=True)
class Selection:
    """`named` is what the user picked by name. `asked` adds each conjecture of a file."""

    parts: list[Part]
    named: list[str]
    asked: list[str]

    @classmethod
    def of(cls, claims: Claims, conjectures: PathLike | None = None) -> "Selection":
        from_file = [] if conjectures is None else load_conjectures(conjectures)
        if claims is None:
            _refuse_clashes(from_file)
            return cls(from_file or list(PARTS), [], [part.id for part in from_file])
        listed = (
            list(claims)
            if isinstance(claims, Iterable) and not isinstance(claims, str)
            else [claims]
        )
        if not listed or not all(isinstance(claim, str | Part) for claim in listed):
            raise InputError("claims are ids such as 'lemma-4.2', or functions made by @conjecture")
        given = dict.fromkeys(c for c in listed if isinstance(c, Part) and c not in PARTS)
        own = [*from_file, *given]
        _refuse_clashes(own)
        names = list(dict.fromkeys(c if isinstance(c, str) else c.id for c in listed))
        return cls(select(names, [*PARTS, *own]), names, names)


def _refuse_clashes(own: Sequence[Part]) -> None:
    taken = {BASELINE, COVERAGE, *(part.claim for part in PARTS)}
    for part in own:
        if part.id.lower() in taken:
            raise InputError(f"there is already a claim named {part.id}; rename the function")
        taken.add(part.id.lower())


@dataclass(frozen=True)
class Scope:
    """Which instances a sweep takes: a named sweep, every small one, or the user's own."""

    sweep: str | None = None
    shape: tuple[int, int] | None = None
    total: int | None = None
    instances: Instances | None = None
    positive: bool = False

    @property
    def is_given(self) -> bool:
        return self.positive or any(
            each is not None for each in (self.sweep, self.shape, self.total, self.instances)
        )

    def jobs(self, selection: Selection, choices: Choices) -> list[Job]:
        if (self.shape is None) != (self.total is None):
            raise InputError("give both a shape and a total")
        if sum(each is not None for each in (self.sweep, self.shape, self.instances)) > 1:
            raise InputError("give only one of a sweep's name, a shape and a total, and a family")
        if self.instances is not None:
            work = [
                replace(job, in_sweep=True)
                for margins in as_instances(self.instances)
                for job in jobs_on(margins, selection, choices)
            ]
        else:
            work = [_with(job, choices) for job in self._built_in(selection, choices)]
        kept = (job for job in work if not self.positive or _is_positive(job.margins))
        unique: dict[str, Job] = {}
        for job in kept:  # settings can make two jobs the same
            if earlier := unique.get(key := job.key):
                job = replace(job, parts=tuple(dict.fromkeys([*earlier.parts, *job.parts])))
            unique[key] = job
        return list(unique.values())

    def _built_in(self, selection: Selection, choices: Choices) -> list[Job]:
        if self.shape is None or self.total is None:
            work = named_sweep(self.sweep or "quick")
            if choices.paper:
                work = [job for job in work if job.choices.paper or not job.margins]
        else:
            shape = whole_pair(self.shape, "the shape")
            work = standalone_jobs() + shape_sweep(shape, as_count(self.total, "the total"))
            if choices.paper:
                work = [
                    replace(job, choices=Choices(paper=True)) if job.margins else job
                    for job in work
                ]
            elif "U" in choices.settings:  # a block that the user asks for is padded as the others
                work = [_padded(job) if job.margins else job for job in work]
        if not selection.named and (choices.settings or choices.variant):
            work = [job for job in work if job.margins]
        return narrowed(work, selection.parts)


def jobs_on(margins: Margins, selection: Selection, choices: Choices) -> list[Job]:
    """Parts that need no instance run only if asked for by name."""
    own = tuple(part for part in selection.parts if part.uses is not None)
    work = [Job(own, margins, choices, in_sweep=False)] if own else []
    if selection.named:
        work += [_with(job, choices) for job in narrowed(standalone_jobs(), selection.parts)]
    return work


def _with(job: Job, choices: Choices) -> Job:
    """What the user set takes the place of what the sweep chose."""
    if job.margins is None:
        return replace(job, choices=Choices(choices.settings))
    settings = {**job.choices.settings, **choices.settings}
    accuracy = choices.accuracy or job.choices.accuracy
    return replace(job, choices=Choices(settings, accuracy, job.choices.paper, choices.variant))


def _padded(job: Job) -> Job:
    """The user's U will fill its place here, which keeps equal jobs' keys equal."""
    settings = {"U": 0, "L": 1, **job.choices.settings}
    settings.pop("q_s", None)
    return replace(job, choices=Choices(settings))


def _is_positive(margins: Margins | None) -> bool:
    return margins is None or (margins.free_cells > 0 and min(*margins.rows, *margins.cols) > 0)


def whole_pair(pair: object, name: str) -> tuple[int, int]:
    if not (isinstance(pair, tuple | list) and len(pair) == 2):
        raise InputError(f"{name} must be two whole numbers, not {pair!r}")
    return as_count(pair[0], name), as_count(pair[1], name)
