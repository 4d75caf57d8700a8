"""Known figures and laws of the paper's construction."""

import json
from pathlib import Path

VECTORS = json.loads((Path(__file__).parent / "data" / "vectors.json").read_text())


def margins_of(case):
    return [int(x) for x in case["rows"]], [int(x) for x in case["cols"]]
