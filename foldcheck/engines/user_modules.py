"""Loads the Python files and modules that a user names, for their ops or their engine."""

import os
import sys
import traceback
from functools import cache
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from foldcheck.errors import FoldcheckError


def split_member(target: str) -> tuple[str, str]:
    """The file or module of `SOURCE` or `SOURCE:NAME`, and the name if there is one."""
    source, _, member = target.rpartition(":")
    return (source, member) if source and not target.endswith(".py") else (target, "")


def load_module(source: str) -> ModuleType:
    """Runs it once, however often it is named."""
    is_file = source.endswith(".py")
    if is_file and not os.path.isfile(source):
        raise FoldcheckError(f"there is no file {source}; check the path")
    # As under `python`, a file finds its neighbours, and a module is found in the working folder.
    folder = str(Path(source).resolve().parent if is_file else Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    try:
        return _run_file(Path(source).resolve()) if is_file else import_module(source)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{source}.".startswith(f"{error.name}."):
            raise FoldcheckError(
                f"there is no Python module {source}; install it, or name a .py file"
            ) from None
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename.endswith(Path(source).name)]
        place = f"{source}:{own[-1].lineno}" if own else source
        raise FoldcheckError(
            f"{place}: {type(error).__name__}: {error}; mend that, so that it loads"
        ) from error


def is_loading() -> bool:
    """Whether the caller runs only because `load_module` is reading its file."""
    return any(frame.f_code is load_module.__code__ for frame, _ in traceback.walk_stack(None))


@cache
def _run_file(path: Path) -> ModuleType:
    name = f"foldcheck_dialect_{path.stem}"
    spec = spec_from_file_location(name, path)
    assert spec
    module = sys.modules[name] = module_from_spec(spec)
    # Cached bytecode would hide an edit that keeps the size, within a second of the last one.
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module
