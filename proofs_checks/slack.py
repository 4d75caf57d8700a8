"""`slack`: each of the paper's bounds beside the true value."""

from collections.abc import Iterator

from tablelaw.enumerate.paper.parameters import GivenSettings
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.result import Verdict
from tablelaw.proofs_checks.families import Family, Instances, as_instances, family
from tablelaw.proofs_checks.instance import Instance
from tablelaw.proofs_checks.jobs import Job
from tablelaw.proofs_checks.quantities import QUANTITIES
from tablelaw.proofs_checks.slack_report import SlackReport, SlackRow
from tablelaw.runtime.errors import InputError, OverBudget
from tablelaw.runtime.progress import track
from tablelaw.sampler.algorithm import VariantLike
from tablelaw.verify.choices import Choices

DEFAULT_ACCURACY = 20
_FINEST_ACCURACY = 1000
_WITH_A_BLOCK = Margins((1, 10**40, 10**40), (1, 10**40, 10**40))


def bound_slack(
    instances: Instances | None = None,
    accuracy: int | None = None,
    settings: GivenSettings | None = None,
    variant: VariantLike | None = None,
) -> SlackReport:
    """The paper's bounds against the truth, on each `(rows, cols)` pair or `Margins`.

    The default is (t,t);(t,t) for t = 1..6, and one instance large enough to have a block. For a
    `family`, each quantity's growth is fitted too.
    """
    given = [*family("t,t;t,t", 6), _WITH_A_BLOCK] if instances is None else instances
    accuracy = DEFAULT_ACCURACY if accuracy is None else accuracy
    choices = Choices.checked(settings, accuracy, True, variant)
    if accuracy > _FINEST_ACCURACY:
        raise InputError(f"slack takes an accuracy of at most {_FINEST_ACCURACY:,}")
    members, rows, parameters = as_instances(given), [], {}
    for margins in track(members, "instances", len(members)):
        instance = Instance(margins, choices)
        parameters[margins] = instance.constants
        rows += list(_rows(instance))
    order = [part.id for part in QUANTITIES]
    rows.sort(key=lambda row: order.index(row.quantity))
    grown = given if isinstance(given, Family) else None
    return SlackReport(tuple(rows), parameters, choices.algorithm.name, grown)


def _rows(instance: Instance) -> Iterator[SlackRow]:
    """A quantity that is refused, or undefined at these values, does not stop the others."""
    job = Job(QUANTITIES, instance.margins, instance.choices)
    try:
        graph = instance.graph
    except OverBudget as refusal:
        yield SlackRow(instance.margins, None, None, job.undecided(QUANTITIES[0], str(refusal)))
        return
    for part in QUANTITIES:
        result = job.result(part, instance)
        if result.verdict is not Verdict.VACUOUS:
            yield SlackRow(instance.margins, len(graph.states), len(graph.heads), result)
