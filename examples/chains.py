"""Three chains to audit: tablelaw audit --chain examples/chains.py:swap --rows 2,2 --cols 2,1,1"""


def swap(table, rng):
    """Add ±1 around a random rectangle, and hold if a cell would go negative. This is uniform."""
    if len(table) < 2 or len(table[0]) < 2:
        return table
    i, k = rng.sample(range(len(table)), 2)
    j, l = rng.sample(range(len(table[0])), 2)
    if table[i][l] and table[k][j]:
        shift(table, i, k, j, l, 1)
    return table


def swap_until_moved(table, rng):
    """The same move, retried until it is legal. This favours tables with many neighbours."""
    if sum(map(any, table)) < 2 or sum(map(any, zip(*table, strict=True))) < 2:
        return table  # the only one with its margins
    moved = swap([list(row) for row in table], rng)
    return moved if moved != table else None


def heat_bath(table, rng):
    """Redraw a random 2×2 minor uniformly, given its own margins. This is uniform."""
    if len(table) < 2 or len(table[0]) < 2:
        return table
    i, k = rng.sample(range(len(table)), 2)
    j, l = rng.sample(range(len(table[0])), 2)
    amount = rng.randint(-min(table[i][j], table[k][l]), min(table[i][l], table[k][j]))
    shift(table, i, k, j, l, amount)
    return table


def shift(table, i, k, j, l, amount):
    table[i][j] += amount
    table[k][l] += amount
    table[i][l] -= amount
    table[k][j] -= amount
