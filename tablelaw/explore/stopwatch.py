"""Time spent on a user's function, for the limits that cut an audit's effort short."""

from time import perf_counter, process_time

_WAITING_DISCOUNT = 5  # so that a busy machine does not count against a function


class Stopwatch:
    def __init__(self) -> None:
        self._working, self._waiting = process_time(), perf_counter()

    def seconds(self) -> float:
        """Processor time, or a part of the clock's if that is more, as for an outside program."""
        waited = (perf_counter() - self._waiting) / _WAITING_DISCOUNT
        return max(process_time() - self._working, waited)
