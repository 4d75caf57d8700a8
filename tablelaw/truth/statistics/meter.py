"""The cost of a search, which shows only as it goes, checked before each step."""

from math import inf

from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import Cost
from tablelaw.runtime.errors import OverBudget


class Meter:
    """Refuses `work` at the budget, or sooner if its `patience`, in seconds, is less."""

    def __init__(self, work: str, patience: float = inf) -> None:
        self._work, self._patience, self._spent = work, patience, Cost()

    def after(self, step: Cost, times: float = 1) -> Cost:
        memory, seconds = self._spent
        return Cost(memory + times * step.memory, seconds + times * step.seconds)

    def add(self, step: Cost, scratch: float = 0, times: float = 1) -> None:
        """Count a step that holds `scratch` more bytes for a while, and expect it so many times."""
        memory, seconds = self.after(step, times)
        require(f"going by its steps so far, {self._work}", memory + scratch, seconds)
        if seconds > self._patience:
            raise OverBudget(f"{self._work} is slow by this method")
        self._spent = self.after(step)
