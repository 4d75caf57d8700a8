"""Whether real runs bear out the law that the paths gave."""

from collections import Counter
from collections.abc import Collection

import numpy as np
from gmpy2 import mpq

from tablelaw.audit.evidence import most_suspicious
from tablelaw.audit.outputs import CallOutcome
from tablelaw.audit.pvalues import corrected, either_tail
from tablelaw.exact.enclosure import precise
from tablelaw.explore.explorer import Exploration


@precise()
def runs_agree(
    runs: Counter[CallOutcome],
    paths: Exploration[CallOutcome],
    alpha: mpq,
    watched: Collection[CallOutcome] = (),
) -> bool:
    """If the runs are independent and have the paths' law, this is False with chance ≤ `alpha`.

    Each outcome is tested alone, then all that no path gave, and then the `watched` ones together.
    """
    masses, n, zero = paths.masses, runs.total(), mpq(0)
    if not n:
        return True
    events = [(times, masses[outcome]) for outcome, times in runs.items() if outcome in masses]
    unforeseen = n - sum(times for times, _ in events)
    if unforeseen and not paths.unexplored:
        return False
    events += [
        (unforeseen, zero),
        (0, max((mass for outcome, mass in masses.items() if outcome not in runs), default=zero)),
        (sum(runs[each] for each in watched), sum((masses[each] for each in watched), zero)),
    ]
    low = np.array([float(mass) for _, mass in events])
    for k in most_suspicious([times for times, _ in events], n, low, low + float(paths.unexplored)):
        times, mass = events[k]
        p = either_tail(times, n, mass, mass + paths.unexplored)
        if corrected(p, 2 * (len(masses) + 2)) <= alpha:
            return False
    return True
