"""Three changes to the algorithm. Run one with:

tablelaw verify --rows 1,4,4 --cols 1,4,4 --variant examples/variants.py:AlwaysAccept
"""

import tablelaw


class NoRepairs(tablelaw.Variant):
    """Only unit exchanges: a defect is no longer joined to its repair."""

    def neighbours(self, layout, state):
        return layout.exchanges(state)


class AlwaysAccept(tablelaw.Variant):
    """Move to every neighbour that is proposed, whatever the completion."""

    def accepts(self, completion, shift):
        return True


class CellByCell(tablelaw.Variant):
    """A simpler dense sampler: give each cell in turn a uniform value among those that fit."""

    def complete(self, rows, cols, rng):
        left, table = list(cols), []
        for need in rows:
            table.append([])
            for j in range(len(cols)):
                value = rng.randint(max(0, need - sum(left[j + 1 :])), min(need, left[j]))
                table[-1].append(value)
                need -= value
                left[j] -= value
        return table
