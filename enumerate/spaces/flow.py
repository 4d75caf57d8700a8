"""One table within given caps, as a maximum flow from the rows to the columns.

If there is none, the minimum cut names rows that need more than they can be given. Entries may
have any size, and a greedy start leaves few paths to find, so this is quicker than a graph library.
"""

from typing import NamedTuple

from tablelaw.enumerate.spaces.margins import Margins, Table


class Shortfall(NamedTuple):
    """These rows, from 0, total `need`, but the caps and the columns leave them only `room`."""

    rows: tuple[int, ...]
    need: int
    room: int


def find_table(margins: Margins, caps: Table) -> Table | Shortfall:
    flow = _Flow(margins, caps)
    while any(flow.lacking):
        if stuck := flow.augment():
            room = sum(
                min(col, sum(caps[i][j] for i in stuck)) for j, col in enumerate(margins.cols)
            )
            return Shortfall(stuck, sum(margins.rows[i] for i in stuck), room)
    return tuple(map(tuple, flow.cells))


class _Flow:
    def __init__(self, margins: Margins, caps: Table) -> None:
        self.caps, self.lacking, self.spare = caps, list(margins.rows), list(margins.cols)
        self.cells = [[0] * len(self.spare) for _ in self.lacking]
        # Ryser's rule, which on 0-1 matrices finds a table whenever there is one.
        for i, row in enumerate(self.cells):
            for j in sorted(range(len(row)), key=self.spare.__getitem__, reverse=True):
                if not self.lacking[i]:
                    break
                row[j] = min(self.lacking[i], self.spare[j], caps[i][j])
                self.lacking[i] -= row[j]
                self.spare[j] -= row[j]

    def augment(self) -> tuple[int, ...]:
        """Send flow along a shortest path. If there is none, give the rows that were reached."""
        start = next(i for i, lack in enumerate(self.lacking) if lack)
        col_before: dict[int, int] = {start: -1}
        row_before: dict[int, int] = {}
        queue = [start]
        for i in queue:
            for j, (entry, cap) in enumerate(zip(self.cells[i], self.caps[i], strict=True)):
                if entry == cap or j in row_before:
                    continue
                row_before[j] = i
                if self.spare[j]:
                    self._send(j, row_before, col_before)
                    return ()
                for k, row in enumerate(self.cells):
                    if row[j] and k not in col_before:
                        col_before[k] = j
                        queue.append(k)
        return tuple(sorted(queue))

    def _send(self, end: int, row_before: dict[int, int], col_before: dict[int, int]) -> None:
        raised, lowered, j = [], [], end
        while j >= 0:
            i = row_before[j]
            raised.append((i, j))
            if (j := col_before[i]) >= 0:
                lowered.append((i, j))
        start = raised[-1][0]
        amount = min(
            self.lacking[start],
            self.spare[end],
            *(self.caps[i][j] - self.cells[i][j] for i, j in raised),
            *(self.cells[i][j] for i, j in lowered),
        )
        self.lacking[start] -= amount
        self.spare[end] -= amount
        for cells, change in ((raised, amount), (lowered, -amount)):
            for i, j in cells:
                self.cells[i][j] += change
