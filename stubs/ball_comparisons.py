"""A mypy plugin that refuses <, <=, > and >= on FLINT's balls.

FLINT's stubs let them pass as booleans, but `x > 0` and `x <= 0` can both be false.
"""

from mypy.plugin import Plugin

COMPARISONS = {f"flint.types.arb.arb.__{name}__" for name in ("lt", "le", "gt", "ge")}
HOME = "exact/enclosure.py"


def refuse(context):
    if not context.api.path.replace("\\", "/").endswith(HOME):
        message = "compare balls through surely_below, surely_at_most or is_at_most"
        context.api.fail(message, context.context)
    return context.default_return_type


class BallComparisons(Plugin):
    def get_method_hook(self, fullname):
        return refuse if fullname in COMPARISONS else None


def plugin(version):
    return BallComparisons
