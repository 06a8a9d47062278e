"""Has LLVM's own tools read a `.td` or `.pdll` file, and finds the folders of its includes."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from glob import glob
from pathlib import Path
from typing import NamedTuple

from foldcheck.engines import processes
from foldcheck.errors import FoldcheckError, suggestion
from foldcheck.paths import read_bytes


class Tool(NamedTuple):
    name: str
    language: str
    package: str


TABLEGEN = Tool("llvm-tblgen", "TableGen", "llvm-22")
PDLL = Tool("mlir-pdll", "PDLL", "mlir-22-tools")
PIPED = "<stdin>"
"""What a tool calls the file that it was given."""

_BASE = "mlir/IR/OpBase.td"
_SECONDS = 30.0
_BUILD_DATABASE = "tablegen_compile_commands.yml"
_ERROR = re.compile(r"^(.*?):(\d+):(\d+): error: (.*)", re.MULTILINE)
_NOT_FOUND = re.compile(r"[Cc]ould not find include file|unable to open include")
_BAD_LITERAL = re.compile(r'^loc\("(.*)":\d+:\d+\): error: ', re.MULTILINE)


def _installed(tool: Tool) -> list[str]:
    """The newest first. One with no number in its name is the user's own choice."""
    found, named = {}, re.compile(rf"{tool.name}(?:-[0-9]+)?")
    for folder in os.get_exec_path():
        with suppress(OSError):
            for match in filter(None, map(named.fullmatch, os.listdir(folder or "."))):
                if path := shutil.which(match[0]):
                    found[path] = _release(os.path.realpath(path)) or 10**6
    return sorted(found, key=lambda path: -found[path])


def _release(path: str) -> int:
    return max(map(int, re.findall(r"(?:llvm|tblgen|pdll)-([0-9]+)", path)), default=0)


def _installed_includes() -> list[Path]:
    """Those that have MLIR's own definitions."""
    prefixes = [Path(tool).resolve().parents[1] for tool in _installed(TABLEGEN) + _installed(PDLL)]
    prefixes += map(Path, sorted(glob("/usr/lib/llvm-*"), key=_release, reverse=True))
    folders = dict.fromkeys(prefix / "include" for prefix in prefixes)
    return [folder for folder in folders if (folder / _BASE).is_file()]


def _given_includes() -> list[Path]:
    return [
        Path(each) for each in os.environ.get("FOLDCHECK_INCLUDE", "").split(os.pathsep) if each
    ]


def located(name: str) -> Path:
    """A file that is not in the working folder may be one of MLIR's, by the end of its path."""
    if os.path.isfile(name):
        return Path(name).absolute()
    folders = [] if os.path.isabs(name) else [*_given_includes(), *_installed_includes()]
    known: list[Path] = []
    for folder in folders:
        files = sorted(folder.rglob("*.td"))
        matching = [file for file in files if file.as_posix().endswith(f"/{name}")]
        if len(matching) > 1:
            raise FoldcheckError(f"{name} may be {matching[0]} or {matching[1]}; give its path")
        if matching:
            return matching[0]
        known += files
    hint = suggestion(name, [file.name for file in known]) or "; check the path"
    raise FoldcheckError(f"there is no file {name}{hint}")


def _includes(file: Path) -> Iterator[Path]:
    yield from _given_includes()
    for parent in file.parents:
        # CMake lists the folders of each file here, for editors.
        for database in [parent / _BUILD_DATABASE, *parent.glob(f"build*/{_BUILD_DATABASE}")]:
            with suppress(OSError, ValueError):
                entry = rf'filepath: *"{re.escape(str(file))}"\s*includes: *"(.*)"'
                for folders in re.findall(entry, database.read_text()):
                    yield from map(Path, filter(None, folders.split(";")))
    for parent in file.parents:
        yield from (parent, parent / "include")
        for nest in (
            ("", "*/", "third_party/*/", "externals/*/") if (parent / ".git").exists() else ()
        ):
            yield from sorted(parent.glob(f"{nest}mlir/include"))
    yield from _installed_includes()


def records_of(file: Path) -> str:
    """The JSON of all the records in `file` and in those that it includes."""
    # TableGen refuses a byte order mark, so the text goes through a pipe.
    text = read_bytes(file, "split it").removeprefix(b"\xef\xbb\xbf")
    return output_of(TABLEGEN, "--dump-json", file, text)


def output_of(tool: Tool, flag: str, file: Path, text: bytes) -> str:
    """What `tool` prints for `text`, which has the includes of `file`."""
    if not (paths := _installed(tool)):
        raise FoldcheckError(
            f"reading {file.name} needs {tool.name} on PATH; install LLVM's tools (on Debian, "
            f"{tool.package}), or add your build's bin folder"
        )
    folders = [folder for folder in dict.fromkeys(_includes(file.absolute())) if folder.is_dir()]
    command = [paths[0], flag, *(f"-I{folder}" for folder in folders), "-"]
    exit = processes.run(command, text, lambda *_: (0, _SECONDS))
    if exit.status == 0 and (dropped := _BAD_LITERAL.search(exit.stderr)):
        # It goes on without the literal, and so would the user's build.
        lines = text.partition(dropped[1].encode(errors="surrogateescape"))[0].count(b"\n")
        place = f"{file}:{lines + 1}" if lines < text.count(b"\n") else str(file)
        raise FoldcheckError(
            f"{place}: {tool.name} cannot read the literal {dropped[1]}, and leaves it out of the "
            "rule; correct it, or use a native for a dialect's own attribute or type"
        )
    if exit.status == 0:
        return exit.stdout
    if not (said := _ERROR.search(exit.stderr)):
        how = exit.stop.value if exit.stop else processes.ending(exit.status or 0)
        raise FoldcheckError(f"{paths[0]} {how} on {file}; check that it is {tool.language}")
    place, line, column, message = said.groups()
    advice = "correct the file, or if it is only a part, name the one that includes it"
    if _NOT_FOUND.search(message):
        advice = "put the folder that has it in FOLDCHECK_INCLUDE"
        advice += ", or install libmlir-22-dev" if re.search("['`]mlir/", message) else ""
    raise FoldcheckError(f"{place.replace(PIPED, str(file))}:{line}:{column}: {message}; {advice}")
