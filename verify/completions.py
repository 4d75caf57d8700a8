"""μ: the law of one completion draw, by the paper's dense sampler or by a variant's own rule."""

from functools import cache

from tablelaw.enumerate.paper.parameters import Parameters
from tablelaw.enumerate.spaces.margins import Margins, Table
from tablelaw.laws.law import Law
from tablelaw.laws.origin import Origin
from tablelaw.sampler.algorithm import Algorithm
from tablelaw.verify.dense_law import dense_law, listed_tables


def completion_law(block: Margins, parameters: Parameters, algorithm: Algorithm) -> Law:
    """A variant's comes from following its random choices, and need not be dyadic."""
    if "complete" not in algorithm.changed or not block.free_cells:
        return dense_law(block, parameters)
    from tablelaw.explore.rng_law import exact_law, weighted_index

    tables, papers_law = listed_tables(block), cache(lambda margins: dense_law(margins, parameters))

    def one_try(rng: object) -> Table | None:
        def dense_draw(margins: Margins) -> Table:
            law = papers_law(margins)
            table: Table = law.outcomes[weighted_index(rng, law.numerators)]
            return table

        return algorithm.try_completion(block, rng, dense_draw)

    found = exact_law(one_try, f"{algorithm.name}.complete on {block}")
    origin = Origin("dense", block.rows, block.cols, variant=algorithm.name)
    return Law.from_probabilities({table: found.get(table, 0) for table in tables}, origin)
