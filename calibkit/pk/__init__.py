"""One-compartment forecasters, virtual patients, and the real data set.

The public names are listed in ``__init__.pyi``. Each is imported when first used.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
