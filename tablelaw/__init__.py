"""Exact laws, lemma checks and ground truth for samplers of contingency tables.

Names are imported on first use, so that a small job never loads the heavy libraries.
They are listed once, in `__init__.pyi`, which editors and type checkers read too.
"""

import lazy_loader

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
