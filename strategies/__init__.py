"""What to try: Hypothesis strategies for types, constants, ops, programs and configurations."""

import lazy_loader

# The names are in the stub beside this file. Each loads on first use, which keeps start-up short.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
