"""What tablelaw raises. A false claim is not an error: it is a result."""


class TablelawError(Exception):
    """Base class. `status` is the command's exit status."""

    status = 4


class InputError(TablelawError, ValueError):
    """Margins, a file or an option that cannot be used."""

    status = 2


class ParameterError(InputError):
    """Parameter values that leave the paper's algorithm undefined."""


class OverBudget(TablelawError):
    """Work that was refused for its estimate, or stopped at a limit."""

    status = 3


class OutOfReach(OverBudget):
    """Work that no machine could do, whatever the limits."""


class SystemFailure(TablelawError):
    """The surroundings broke, as when a disk is full."""


class NoCase(InputError):
    """Something that the instance does not have, such as the gap of one state: `vacuous`."""


class Inapplicable(InputError):
    """Something that a variant of the algorithm does not have: `outside`."""
