"""What turns a user's text into ops, for an engine that cannot do that itself."""

from collections.abc import Sequence

from foldcheck.engines.lit.pieces import Section
from foldcheck.engines.opt.binary import newest_mlir_opt
from foldcheck.engines.opt.engine import OptEngine, as_opt_engine, opt_engine
from foldcheck.engines.releases.differences import NEWEST
from foldcheck.engines.releases.respelling import read_respelt, release_of
from foldcheck.engines.text_engine import Answered, Chunk, T, TextEngine, answered, as_text_engine
from foldcheck.errors import FoldcheckError, ReadError
from foldcheck.ir import Operation
from foldcheck.protocol.engine import Engine, Failure
from foldcheck.verdicts import Verdict

_INSTALL = "install MLIR's tools (on Debian, mlir-22-tools), or give the generic form"


class GenericReader:
    """foldcheck's own reader, in the place of a binary that runs no pass."""

    def __init__(self, text: str) -> None:
        self.release = release_of(text)

    def run(self, chunks: Sequence[Chunk[T]], flags: Sequence[str]) -> Answered[T]:
        return answered(chunks, lambda some: [chunk.text for chunk in some])

    def read(self, output: str) -> list[Operation] | Failure:
        try:
            return read_respelt(output, self.release)
        except ReadError as error:
            return Failure(Verdict.REJECTED, f"{error.line or 1}:1: {error.message}")


Reader = TextEngine | GenericReader


def reader_for(engine: Engine, sections: Sequence[Section]) -> Reader:
    if text_engine := as_text_engine(engine):
        return text_engine
    source = sections[0].source
    own = GenericReader(source.code)
    is_generic = all(head.name is None for section in sections for head in section.heads)
    if is_generic and own.release.major < NEWEST:
        return own
    # A binary also verifies what it reads.
    if name := newest_mlir_opt():
        return opt_engine(name)
    if is_generic:
        return own
    raise FoldcheckError(f"{source.name}: reading custom syntax needs mlir-opt on PATH; {_INSTALL}")


def opt_for(engine: Engine) -> OptEngine | None:
    """The engine if it is a binary, and else the newest `mlir-opt` on `PATH`."""
    name = None if as_opt_engine(engine) else newest_mlir_opt()
    return opt_engine(name) if name else as_opt_engine(engine)


def bytecode_as_text(engine: Engine, name: str, data: bytes) -> str:
    if not (reader := opt_for(engine)):
        raise FoldcheckError(f"{name}: reading bytecode needs mlir-opt on PATH; {_INSTALL}")
    text = reader.from_bytecode(data)
    if isinstance(text, Failure):
        raise FoldcheckError(
            f"{name}: {reader.name} cannot read this bytecode: {text.reason}; save it as text"
        )
    return text
