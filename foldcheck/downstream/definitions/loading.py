"""Reads a file of definitions once, and declares what the judge can use of it."""

import os
from collections.abc import Sequence
from copy import copy
from functools import lru_cache
from pathlib import Path
from types import new_class

from foldcheck.downstream.definitions.irdl import read_irdl
from foldcheck.downstream.definitions.model import Definitions
from foldcheck.downstream.definitions.ods import read_ods
from foldcheck.engines.opt.engine import OptEngine, as_opt_engine
from foldcheck.errors import FoldcheckError
from foldcheck.paths import cache_folder, is_tablegen, save_whole
from foldcheck.protocol.engine import Engine
from foldcheck.semantics import registry
from foldcheck.semantics.fields import operands, results
from foldcheck.semantics.op import Op


def load_definitions(path: str) -> Definitions:
    stat = os.stat(path) if os.path.isfile(path) else None
    return _load(path, os.getcwd(), stat and (stat.st_mtime_ns, stat.st_size))


@lru_cache(maxsize=16)
def _load(path: str, *stamp: object) -> Definitions:
    if not is_tablegen(path) and not os.path.isfile(path):
        raise FoldcheckError(f"there is no file {path}; check the path")
    found = read_ods(path) if is_tablegen(path) else read_irdl(path)
    if not found.ops:
        advice = "name the file that has the dialect's ops"
        if not is_tablegen(path):
            advice = "--dialect takes IRDL, and --examples takes functions that use the ops"
        raise FoldcheckError(f"{path} defines no op; {advice}")
    for op in found.ops:
        if op.is_pure and not (op.regions or op.ends_block or registry.lookup(op.name)):
            _declare_pure(op.name)
    return found


def knowing(engine: Engine, files: Sequence[Definitions]) -> Engine:
    """`engine`, which loads the IRDL among `files` unless it has those ops compiled in."""
    opt = as_opt_engine(engine)
    lacking = [each for each in files if each.irdl and not engine.known_ops([each.ops[0].name])]
    if not opt or not lacking:
        return engine
    # The engine takes one file, and none with a byte order mark.
    path = cache_folder() / f"irdl-{'-'.join(each.digest[:16] for each in lacking)}.mlir"
    try:
        save_whole(path, "\n".join(each.irdl for each in lacking))
    except OSError:
        path = Path(lacking[0].path)
    binary = copy(opt.binary)
    binary.command += (f"--irdl-file={path}",)
    return OptEngine(binary, opt.name, opt.flags)


def _declare_pure(name: str) -> None:
    members = {"inputs": operands(), "outputs": results(), "pure": True}
    members |= {"generated": False, "can_prove": False, "__module__": __name__}
    new_class("Pure", (Op,), {"name": name}, lambda body: body.update(members))
