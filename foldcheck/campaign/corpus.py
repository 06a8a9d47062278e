"""A folder of programs that a search starts from, and to which it adds those that met each rule."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from pathlib import Path
from zlib import crc32

from foldcheck.engines.lit import read_file
from foldcheck.engines.opt.batches import SEPARATOR, unsplittable
from foldcheck.errors import FoldcheckError, ReadError
from foldcheck.ir import Program, read_program
from foldcheck.limits import MAX_FILE_BYTES
from foldcheck.paths import files_in, save_whole
from foldcheck.protocol.engine import Engine, Pattern

_OWN_FOLDER = "reached"
_PROGRAMS_PER_RULE = 24
_MAX_OPS = 200
"""A longer function is too dear to vary."""


class Corpus:
    """It writes only in its own subfolder. `notes` say what could not be read or written."""

    def __init__(self, folder: Path) -> None:
        if folder.exists() and not folder.is_dir():
            raise FoldcheckError(f"--corpus needs a folder, and {folder} is a file")
        self._folder, self._own = folder, folder / _OWN_FOLDER
        self._unreadable: set[Path] = set()
        self.notes: list[str] = []

    def seeds(self, engine: Engine) -> list[str]:
        """One program of each file first, so that a short run still meets every rule."""
        files = map(Path, files_in([self._folder] if self._folder.exists() else []))
        groups = [
            self._kept(file) if file.parent == self._own else [*self._tests(file, engine)]
            for file in files
        ]
        return [*dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*groups))))]

    def _tests(self, file: Path, engine: Engine) -> Iterator[str]:
        try:
            programs = [function.program for function in read_file(str(file), engine)]
        except FoldcheckError as error:
            self.notes.append(f"left out of the corpus: {error}")
            return
        read = [program for program in programs if isinstance(program, Program)]
        if len(read) < len(programs):
            self.notes.append(
                f"left out of the corpus: {len(programs) - len(read)} unreadable in {file}"
            )
        for program in read:
            if sum(1 for _ in program.function.walk()) <= _MAX_OPS:
                yield str(program)

    def _kept(self, file: Path) -> list[str]:
        """They are in the spelling of MLIR 22 whatever the engine, and so need none to be read."""
        try:
            if file.stat().st_size > MAX_FILE_BYTES:
                raise ReadError(f"it is over {MAX_FILE_BYTES >> 20} MiB")
            sections = file.read_text(encoding="utf-8-sig", errors="surrogateescape").split(
                SEPARATOR
            )
            return [str(read_program(text)) for text in sections if text.strip()]
        except FileNotFoundError:
            return []
        except (OSError, FoldcheckError) as error:
            self.notes.append(f"left out of the corpus: {file}: {error}")
            self._unreadable.add(file)
            return []

    def add(self, examples: Iterable[tuple[Pattern, list[str]]]) -> None:
        """A rule keeps what it had, as far as there is room."""
        for pattern, texts in examples:
            name = re.sub(r"[^\w.]+", "-", f"{pattern.op}-{pattern.name}")[:80].strip("-")
            file = self._own / f"{name}-{crc32(ascii(tuple(pattern)).encode()):08x}.mlir"
            old = self._kept(file)
            mixed = dict.fromkeys(filter(None, chain.from_iterable(zip_longest(old, texts))))
            if (
                set(new := [*mixed][:_PROGRAMS_PER_RULE]) != set(old)
                and file not in self._unreadable
            ):
                try:
                    save_whole(file, SEPARATOR.join(map(unsplittable, new)))
                except OSError as error:
                    self.notes.append(f"the corpus was not saved in {self._own}: {error.strerror}")
                    return
