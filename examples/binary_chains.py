"""The classic chains on 0-1 matrices.

tablelaw audit --chain examples/binary_chains.py:curveball --rows 2,2,1 --cols 2,2,1 --max-cell 1
"""


def trial_swap(table, rng):
    """Flip a random 2×2 minor if it is a checkerboard, and else stay. This is uniform."""
    return flipped(table, *corners(table, rng)) or table


def swap_until_it_moves(table, rng):
    """The same, but a failed try does not count. It favours tables with many checkerboards."""
    return flipped(table, *corners(table, rng))


def curveball(table, rng):
    """Two rows pool the columns that only one of them has, and deal them again. This is uniform."""
    if len(table) < 2:
        return table
    first, second = rng.sample(table, 2)
    pool = [j for j in range(len(first)) if first[j] + second[j] == 1]
    dealt = [first[j] for j in pool]
    rng.shuffle(dealt)
    for j, entry in zip(pool, dealt, strict=True):
        first[j], second[j] = entry, 1 - entry
    return table


def digraph_swap(table, rng):
    """Turn the arcs i→j and k→l into i→l and k→j, unless that makes a loop or a double arc.

    It cannot reverse a directed triangle, so on some degrees it is not connected.
    """
    i, k, j, l = corners(table, rng)
    return table if i == l or k == j else flipped(table, i, k, j, l) or table


def corners(table, rng):
    """Two different rows and two different columns, where there are two."""
    i, k = rng.sample(range(len(table)), 2) if len(table) > 1 else (0, 0)
    j, l = rng.sample(range(len(table[0])), 2) if len(table[0]) > 1 else (0, 0)
    return i, k, j, l


def flipped(table, i, k, j, l):
    """The table with that minor turned from 1,0 / 0,1 into 0,1 / 1,0, or None if it is not so."""
    if (table[i][j], table[i][l], table[k][j], table[k][l]) != (1, 0, 0, 1):
        return None
    table[i][j], table[i][l], table[k][j], table[k][l] = 0, 1, 1, 0
    return table
