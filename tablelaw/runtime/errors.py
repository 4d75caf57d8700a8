"""What tablelaw raises. A false claim is not an error: it is a result."""


class TablelawError(Exception):
    """Base class. `status` is the command's exit status."""

    status = 2


class InputError(TablelawError, ValueError):
    """Margins, a file or an option that cannot be used."""


class ParameterError(InputError):
    """Parameter values that leave the paper's algorithm undefined."""


class OverBudget(TablelawError):
    """Work whose estimate exceeds the budget, refused before it starts."""

    status = 3
