"""Three samplers to audit: tablelaw audit --sampler examples/samplers.py:cell_by_cell"""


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
    """Draw the free cells from a box until the last row and column fit. This is uniform."""
    while True:
        table = [[rng.randint(0, min(row, col)) for col in cols[:-1]] for row in rows[:-1]]
        for line, total in zip(table, rows, strict=False):
            line.append(total - sum(line))
        table.append([col - sum(line[j] for line in table) for j, col in enumerate(cols)])
        if min(map(min, table)) >= 0:
            return table
