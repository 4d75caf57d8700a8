"""Print arrays of tables as they come, without holding them all."""

import json
import sys
from collections.abc import Iterable

import numpy as np

from tablelaw.cli.options import json_text
from tablelaw.enumerate.spaces.listing import Tables, table_dtype
from tablelaw.enumerate.spaces.space import Space
from tablelaw.exact.json_forms import jsonable
from tablelaw.runtime.costs import ARRAY_ENTRY, PYTHON_STEP, Cost

_CELL_ENTRIES, _LONG_CELL_STEPS = 4, 3  # to print one entry, in an array of words or of objects


def printing_cost(space: Space) -> Cost:
    """Of one table."""
    if table_dtype(space).hasobject:
        return Cost(0, PYTHON_STEP.seconds(space.cells * _LONG_CELL_STEPS))
    return Cost(0, ARRAY_ENTRY.seconds((space.cells + 1) * _CELL_ENTRIES))


def print_tables(
    batches: Iterable[Tables], space: Space, about: dict[str, object], as_json: bool
) -> None:
    """A flattened table on each line, or one JSON object with the keys of `about` and "tables"."""
    m, n = space.shape
    if not as_json:
        for batch in batches:
            sys.stdout.write(_text(batch, [","] * (m * n - 1) + ["\n"]))
        return
    pieces = (_batch_json(batch) for batch in batches)
    first = next(pieces, "")  # a refusal comes now, before anything is printed
    sys.stdout.write(f'{json_text(about, space)[:-1]}, "tables": [\n{first}')
    sys.stdout.writelines(f",\n{piece}" for piece in pieces)
    sys.stdout.write("\n]}\n")


def _batch_json(batch: Tables) -> str:
    _, m, n = batch.shape
    if not batch.size or batch.max() >= 2**53:
        return ",\n".join(json.dumps(jsonable(table)) for table in batch.tolist())
    endings = ([","] * (n - 1) + ["],["]) * m
    return "[[" + _text(batch, [*endings[:-1], "]],\n[["]).removesuffix(",\n[[")


def _text(batch: Tables, endings: list[str]) -> str:
    """Every entry in decimal, followed by its cell's ending."""
    cells = batch.reshape(len(batch), batch[0].size)
    if cells.dtype.hasobject or not cells.size:
        template = "".join(f"{{}}{ending}" for ending in endings) if cells.size else "\n"
        return "".join(template.format(*table) for table in cells.tolist())
    # Entries are laid out at a fixed width with zero bytes for padding, which are then removed.
    largest = int(cells.max())
    cells, width = cells.astype(np.min_scalar_type(largest)), len(str(largest))
    tails = np.array(endings, "S").view(np.uint8).reshape(len(endings), -1)
    text = np.empty((*cells.shape, width + tails.shape[1]), np.uint8)
    for k in range(tails.shape[1]):
        text[..., width + k] = tails[:, k]
    for k in range(width - 1, -1, -1):
        higher = cells // 10
        digits = (cells - higher * 10).astype(np.uint8) + ord("0")
        text[..., k] = digits if k == width - 1 else digits * (cells > 0)
        cells = higher
    return text.tobytes().translate(None, b"\0").decode("ascii")
