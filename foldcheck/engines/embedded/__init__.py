"""foldcheck's own engine: the fold protocol, a greedy driver, folds and planted faults."""

from foldcheck.engines.embedded.engine import EmbeddedEngine, Fault, faults
from foldcheck.engines.embedded.folder import Folder
from foldcheck.engines.embedded.rewriter import Rewriter

__all__ = ["EmbeddedEngine", "Fault", "Folder", "Rewriter", "faults"]
