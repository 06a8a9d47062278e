"""The files that a user's paths stand for, and the folder of foldcheck's cache."""

import os
from collections.abc import Iterable
from pathlib import Path

from foldcheck.errors import FoldcheckError, suggestion

STANDARD_INPUT = "-"


def files_in(paths: Iterable[str | os.PathLike[str]]) -> list[str]:
    """Each file once, and for a folder, the MLIR files anywhere below it."""
    files: list[str] = []
    for path in [os.fspath(path) for path in paths]:
        if path != STANDARD_INPUT and os.path.isdir(path):
            found = [file for file in Path(path).rglob("*") if file.suffix in (".mlir", ".mlirbc")]
            files += sorted(str(file) for file in found if file.is_file())
        elif path == STANDARD_INPUT or os.path.exists(path):
            files.append(path)
        else:
            hint = suggestion(path, map(str, Path(path).parent.glob("*"))) or "; check the path"
            raise FoldcheckError(f"there is no file or folder {path}{hint}")
    return list(dict.fromkeys(files))


def cache_folder() -> Path:
    """Where foldcheck keeps what it can work out again. It may not exist yet."""
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "foldcheck")


def save_whole(path: Path, text: str) -> None:
    """Another process that reads `path` meanwhile sees all of the old text or all of the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    new = path.with_name(f"{path.name}.{os.getpid()}")
    new.write_bytes(text.encode(errors="surrogateescape"))
    new.replace(path)
