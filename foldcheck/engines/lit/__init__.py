"""Users' files, as functions to judge."""

from foldcheck.engines.lit.folding import Folded, Function, compare_files, fold_file, read_file

__all__ = ["Folded", "Function", "compare_files", "fold_file", "read_file"]
