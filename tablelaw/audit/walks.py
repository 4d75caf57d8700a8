"""Real runs of a chain: short walks, each from an exact draw of the target.

If the chain keeps the target, their ends are independent draws of it, however slowly it mixes.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from math import gcd

import networkx as nx

from tablelaw.audit.auditee import Auditee, FreshArguments
from tablelaw.audit.auditor import TRIES_PER_RUN
from tablelaw.audit.outputs import CallOutcome, Defect, OutputReader, Returned
from tablelaw.audit.plan import AuditPlan
from tablelaw.audit.target import TargetLaw
from tablelaw.audit.thinning import FEWEST_DRAWS
from tablelaw.enumerate.spaces.margins import Table
from tablelaw.explore.stopwatch import Stopwatch
from tablelaw.runtime.progress import track

WALK_LENGTH = 8
_MOST_TRIES = 10_000  # of one step
_STEPS_TO_KNOW_A_TABLE = 20  # on average, before a set of tables is taken to be closed


def table_arguments(table: Table) -> FreshArguments:
    return lambda: ([*map(list, table)],)


@dataclass
class Walks:
    """`steps` counts the outcomes of the calls from each table."""

    steps: defaultdict[Table, Counter[CallOutcome]] = field(
        default_factory=lambda: defaultdict(Counter)
    )
    ends: list[Table] = field(default_factory=list)
    calls: int = 0
    has_stalled: bool = False  # some step was rejected until its tries ran out

    def defects(self) -> Counter[Defect]:
        found: Counter[Defect] = Counter()
        for table, outcomes in self.steps.items():
            for outcome, times in outcomes.items():
                if isinstance(outcome, Defect):
                    found[outcome.starting_from(table)] += times
        return found

    def rejections(self) -> int:
        return sum(outcomes[None] for outcomes in self.steps.values())

    def moves(self) -> dict[Table, list[Table]]:
        return {
            table: [each.table for each in outcomes if isinstance(each, Returned)]
            for table, outcomes in self.steps.items()
        }

    def has_moved(self) -> bool:
        return any(end != start for start, ends in self.moves().items() for end in ends)

    def closed_classes(self) -> list[tuple[Table, int]]:
        """Each well-trodden set of tables that no walk left: its first table, and its period."""
        graph, classes = nx.DiGraph(self.moves()), []
        for tables in nx.attracting_components(graph):
            tried = [self.steps[table] for table in tables if table in self.steps]
            steps = sum(outcomes.total() - outcomes[None] for outcomes in tried)
            if steps >= _STEPS_TO_KNOW_A_TABLE * (len(tables) + 5):
                level = nx.single_source_shortest_path_length(graph, min(tables))
                lengths = (level[x] + 1 - level[y] for x, y in graph.edges(tables))
                classes.append((min(tables), gcd(*lengths)))
        return sorted(classes)


def take_walks(auditee: Auditee, target: TargetLaw, reader: OutputReader, plan: AuditPlan) -> Walks:
    size = max(plan.runs // 2, min(plan.runs, FEWEST_DRAWS))
    walks, starts = Walks(), target.draw(size, plan.seed)
    watch, most_calls = Stopwatch(), TRIES_PER_RUN * WALK_LENGTH * size
    for done, start in enumerate(track(starts, "real walks", size), 1):
        if end := _walk(auditee, reader, start, walks):
            walks.ends.append(end.table)
        is_spent = walks.calls > most_calls or watch.seconds() > plan.run_seconds
        if walks.has_stalled or (is_spent and done >= FEWEST_DRAWS):
            break
    return walks


def _walk(auditee: Auditee, reader: OutputReader, table: Table, walks: Walks) -> Returned | None:
    for _ in range(WALK_LENGTH):
        arguments, outcomes = table_arguments(table), walks.steps[table]
        for _ in range(_MOST_TRIES):
            outcome = auditee.run(arguments, reader)
            outcomes[outcome] += 1
            walks.calls += 1
            if outcome is not None:
                break
        if not isinstance(outcome, Returned):
            walks.has_stalled = walks.has_stalled or outcome is None
            return None
        table = outcome.table
    return Returned(table)
