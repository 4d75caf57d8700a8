"""Run with: tablelaw check --claims examples/conjectures.py"""

from fractions import Fraction

from tablelaw import at_least, conjecture


@conjecture
def one_in_ten(instance):
    """The stationary success chance is at least 1/10. (It is not.)"""
    graph = instance.graph
    return at_least(Fraction(graph.tables, graph.total_mass), Fraction(1, 10))
