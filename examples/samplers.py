"""Samplers to audit: tablelaw audit --sampler examples/samplers.py:cell_by_cell"""


def cell_by_cell(rows, cols, rng):
    """Each cell uniform between its tight bounds. Uniform on every 2×2, but not beyond."""
    cols = list(cols)
    table = []
    for need in rows:
        row = []
        for j in range(len(cols)):
            entry = rng.randint(max(0, need - sum(cols[j + 1 :])), min(need, cols[j]))
            row.append(entry)
            need -= entry
            cols[j] -= entry
        table.append(row)
    return table


def shuffle_labels(rows, cols, rng):
    """Deal the column labels to the items at random. This is the hypergeometric law."""
    row_labels = [i for i, total in enumerate(rows) for _ in range(total)]
    col_labels = [j for j, total in enumerate(cols) for _ in range(total)]
    rng.shuffle(col_labels)
    table = [[0] * len(cols) for _ in rows]
    for i, j in zip(row_labels, col_labels, strict=True):
        table[i][j] += 1
    return table


def rejection(rows, cols, rng):
    """Draw the free cells from a box, and reject unless the rest fits. This is uniform."""
    table = [[rng.randint(0, min(row, col)) for col in cols[:-1]] for row in rows[:-1]]
    for line, total in zip(table, rows, strict=False):
        line.append(total - sum(line))
    table.append([col - sum(line[j] for line in table) for j, col in enumerate(cols)])
    return table if min(map(min, table)) >= 0 else None


def importance(rows, cols, rng):
    """`cell_by_cell`, with the weight that makes it uniform: one over the table's chance."""
    table, cols, weight = cell_by_cell(rows, cols, rng), list(cols), 1
    for need, row in zip(rows, table, strict=True):
        for j, entry in enumerate(row):
            weight *= min(need, cols[j]) - max(0, need - sum(cols[j + 1 :])) + 1
            need -= entry
            cols[j] -= entry
    return table, weight


def normal_keys(rows, cols, rng):
    """Deal the column labels in the order of normal keys. This is hypergeometric."""
    col_labels = [j for j, total in enumerate(cols) for _ in range(total)]
    keys = [rng.gauss(0, 1) for _ in col_labels]
    dealt = (label for _, label in sorted(zip(keys, col_labels, strict=True)))
    hands = [[next(dealt) for _ in range(total)] for total in rows]
    return [[hand.count(j) for j in range(len(cols))] for hand in hands]
