"""Finds the bindings that a module's name stands for. They are never imported in this process."""

import re
import shutil
import sys
from functools import cache, cached_property
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from foldcheck.engines.opt.binary import Binary, find_binary
from foldcheck.errors import FoldcheckError

_MODULE = re.compile(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*", re.ASCII)
_LIBRARIES = "_mlir_libs"
"""MLIR's build puts this folder beside `ir.py`, under whatever name a project gives the package."""


class Bindings(Binary):
    """`package` has the `ir` module, and is imported from `root`."""

    def __init__(self, root: Path, package: str) -> None:
        libraries = root.joinpath(*package.split("."), _LIBRARIES)
        stats = [file.stat() for file in sorted(libraries.iterdir()) if file.is_file()]
        super().__init__(package, " ".join(f"{s.st_size} {s.st_mtime_ns}" for s in stats))
        script = str(Path(__file__).with_name("opt.py"))
        self.command = (sys.executable, "-P", script, str(root), package)

    @cached_property
    def version(self) -> str:
        """Bindings do not tell their LLVM, so this is the version of what installed them."""
        from importlib.metadata import distributions

        file = f"{self.path.replace('.', '/')}/ir.py"
        for found in distributions():
            if file in (found.read_text("RECORD") or ""):
                return found.version
        return "unknown"

    @property
    def major(self) -> None:
        return None

    @property
    def is_identified(self) -> bool:
        return True

    def has_pass(self, name: str) -> bool:
        return _has_pass(self, name)


@cache
def _has_pass(bindings: Bindings, name: str) -> bool:
    return bindings.ask(f"--has-pass={name}").stdout.strip() == "yes"


def find_opt(spec: str) -> Binary:
    """The binary of that name, and else the bindings."""
    return (not shutil.which(spec) and _find_bindings(spec)) or find_binary(spec)


def _find_bindings(name: str) -> Bindings | None:
    """The bindings that are the module `name`, or lie in it. `None` if there is no such module."""
    if not _MODULE.fullmatch(name):
        return None
    top, *inner = name.removesuffix(".ir").split(".")
    spec = (top not in sys.modules and find_spec(top)) or PathFinder.find_spec(top, [*sys.path, ""])
    roots = [Path(place) for place in (spec and spec.submodule_search_locations) or ()]
    folders = [(root, root.joinpath(*inner)) for root in roots if root.joinpath(*inner).is_dir()]
    for depth in ("", "*/", "*/*/"):
        for root, folder in folders:
            for libraries in sorted(folder.glob(f"{depth}{_LIBRARIES}")):
                package = ".".join([top, *libraries.parent.relative_to(root).parts])
                return _bindings(root.parent.absolute(), package)
    if spec and spec.origin and folders:
        raise FoldcheckError(
            f"the Python package {name} has no MLIR bindings, since no {_LIBRARIES} lies in it; "
            "name the package that has MLIR's `ir` module, or an *-opt binary"
        )
    return None


_bindings = cache(Bindings)
