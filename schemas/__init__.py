"""Records, settings and their stored forms. Only the names in __init__.pyi are public."""

import lazy_loader

# Imported on first use, so that `chronoglot --help` loads no Beam.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
