"""Users' files, as functions to judge."""

from foldcheck.engines.lit.comparing import compare_files
from foldcheck.engines.lit.folding import Folding
from foldcheck.engines.lit.reading import Function, read_file
from foldcheck.engines.lit.rows import Folded

__all__ = ["Folded", "Folding", "Function", "compare_files", "read_file"]
