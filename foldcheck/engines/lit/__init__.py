"""Users' files, as functions to judge."""

from foldcheck.engines.lit.folding import Folded, Function, fold_file, read_file

__all__ = ["Folded", "Function", "fold_file", "read_file"]
