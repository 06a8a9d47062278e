"""Finding, reading and writing files."""

import os
import uuid
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO

from foldcheck.errors import FoldcheckError, suggestion
from foldcheck.limits import MAX_FILE_BYTES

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


def is_tablegen(path: str) -> bool:
    return path.lower().endswith(".td")


def read_bytes(
    path: str | Path, advice: str, limit: int = MAX_FILE_BYTES, stream: BinaryIO | None = None
) -> bytes:
    """Of a user's file, or of the `stream` that stands for it. `advice` is for one too large."""
    try:
        with nullcontext(stream) if stream else open(path, "rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise FoldcheckError(f"cannot read {path}: {error.strerror}; check the path") from None
    if len(data) > limit:
        raise FoldcheckError(f"{path} is larger than the limit of {limit >> 20} MiB; {advice}")
    return data


def cache_folder() -> Path:
    """Where foldcheck keeps what it can work out again. It may not exist yet."""
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "foldcheck")


def save_whole(path: Path, text: str, errors: str = "surrogateescape") -> None:
    """Another process that reads `path` meanwhile sees all of the old text or all of the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(text.encode(errors=errors))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
