"""Users' files, as functions to judge."""

from foldcheck.engines.lit.comparing import compare_files
from foldcheck.engines.lit.folding import fold_file
from foldcheck.engines.lit.reading import Function, read_file
from foldcheck.engines.lit.rows import Folded

__all__ = ["Folded", "Function", "compare_files", "fold_file", "read_file"]
