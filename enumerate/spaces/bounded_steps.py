"""From one table within caps to the next, with no dead end.

Two tables differ by cycles that raise and lower cells in turn. So a cell can change, with the cells
before it fixed, exactly when a path of later cells closes such a cycle. The next table raises the
last cell that can rise, and then brings each later cell as low as it will go.
"""

from tablelaw.enumerate.spaces.words import Words


def fill_bounded(
    cells: Words, caps: Words, n: int, lower_first: bool, scratch: Words, out: Words
) -> tuple[int, bool]:
    """Write flattened tables from `cells` on to the flat `out`, leaving `cells` at the next.

    Gives how many were written, and whether there are more. With `lower_first`, it begins at the
    least table. `scratch` has two places for each line. It runs compiled or on Python's integers.
    """
    size = len(cells)
    m = size // n

    def push(at: int, rising: bool) -> bool:
        """Raise the cell by one, or lower it as far as one shortest cycle allows."""
        top, left = at // n, at % n
        # Lines are numbered rows first. A step from a row raises a cell; from a column, lowers it.
        source, target = (m + left, top) if rising else (top, m + left)
        for line in range(top, m + n):
            scratch[line] = -1
        head, tail = m + n, m + n + 1
        scratch[source], scratch[head] = source, source
        while head < tail and scratch[target] < 0:
            line = scratch[head]
            head += 1
            if line < m:
                for j in range(left + 1 if line == top else 0, n):
                    if scratch[m + j] < 0 and cells[line * n + j] < caps[line * n + j]:
                        scratch[m + j], scratch[tail] = line, m + j
                        tail += 1
            else:
                for i in range(top if line - m > left else top + 1, m):
                    if scratch[i] < 0 and cells[i * n + line - m] > 0:
                        scratch[i], scratch[tail] = line, i
                        tail += 1
        if scratch[target] < 0:
            return False
        amount, line = 1 if rising else cells[at], target
        while line != source:
            before = scratch[line]
            cell = min(line, before) * n + max(line, before) - m
            amount = min(amount, caps[cell] - cells[cell] if before < m else cells[cell])
            line = before
        line = target
        while line != source:
            before = scratch[line]
            cells[min(line, before) * n + max(line, before) - m] += (
                amount if before < m else -amount
            )
            line = before
        cells[at] += amount if rising else -amount
        return True

    filled, at, last = 0, -1 if lower_first else size, size - n - 2
    while True:
        for later in range(at + 1, last + 1):
            while cells[later] > 0 and push(later, False):
                pass
        if (filled + 1) * size > len(out):
            return filled, True
        for k in range(size):
            out[filled * size + k] = cells[k]
        filled += 1
        at, right = last + 1, 0  # what the cell's row holds after it
        while at >= 0:
            if right > 0 and cells[at] < caps[at] and push(at, True):
                break
            right = right + cells[at] if at % n else 0
            at -= 1
        if at < 0:
            return filled, False
