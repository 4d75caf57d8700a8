"""Every claim, in the paper's order, and how users pick among them."""

from collections.abc import Iterable
from difflib import get_close_matches

from tablelaw.proofs_checks.claim import Claim, Part
from tablelaw.proofs_checks.claims import (
    constants,
    definition_3_1,
    definitions,
    lemma_2_1,
    lemma_2_2,
    lemma_3_2,
    lemma_3_3,
    lemma_4_1,
    lemma_4_2,
    lemma_5_3,
    lemma_5_4,
    proposition_2_3,
    proposition_3_4,
    proposition_5_2,
    proposition_5_5,
    proposition_6_1,
    proposition_6_3,
    sharp,
    theorem_1_1,
    theorem_4_3,
    theorem_5_1,
    theorem_6_2,
    theorem_6_4,
)
from tablelaw.runtime.errors import InputError

CLAIMS: tuple[Claim, ...] = (
    theorem_1_1.claim,
    lemma_2_1.claim,
    lemma_2_2.claim,
    proposition_2_3.claim,
    definition_3_1.claim,
    lemma_3_2.claim,
    lemma_3_3.claim,
    proposition_3_4.claim,
    lemma_4_1.claim,
    lemma_4_2.claim,
    theorem_4_3.claim,
    theorem_5_1.claim,
    proposition_5_2.claim,
    lemma_5_3.claim,
    lemma_5_4.claim,
    proposition_5_5.claim,
    proposition_6_1.claim,
    theorem_6_2.claim,
    proposition_6_3.claim,
    theorem_6_4.claim,
    constants.claim,
    sharp.small_entry,
    sharp.shift,
    sharp.offset,
    definitions.claim,
)
PARTS: tuple[Part, ...] = tuple(part for claim in CLAIMS for part in claim.parts)


def select(names: Iterable[str], parts: Iterable[Part] = PARTS) -> list[Part]:
    """The parts that `names` pick, each a claim's id or a part's, in the registry's order."""
    parts, wanted = list(parts), [name.lower() for name in names]
    known = [key.lower() for part in parts for key in (part.claim, part.id)]
    for name in wanted:
        if name not in known:
            close = get_close_matches(name, known, 1)
            hint = f"did you mean {close[0]}?" if close else "`tablelaw check --list` names them"
            raise InputError(f"there is no claim {name!r}; {hint}")
    return [part for part in parts if any(map(part.is_named_by, wanted))]
