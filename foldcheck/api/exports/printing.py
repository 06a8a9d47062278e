"""What an `*-opt` binary reads and prints, when it is started as a `RUN` line starts it."""

from collections.abc import Sequence

from foldcheck.engines.opt.binary import without_banner
from foldcheck.engines.opt.engine import OptEngine
from foldcheck.engines.opt.tracing import GENERIC
from foldcheck.engines.pipelines import stages_of
from foldcheck.engines.scripts import runs_script, vetted
from foldcheck.ir import Program, programs_in

UNREGISTERED = "--allow-unregistered-dialect"


def printed(engine: OptEngine, text: str, flags: Sequence[str] = ()) -> str | None:
    """`None` where it fails, or where `text` has a script that a file may not run."""
    for stage in stages_of(flags):
        if runs_script(stage):
            script = _once(engine, text, [UNREGISTERED, GENERIC])
            if script is None or not isinstance(vetted(script, engine.is_pass), str):
                return None
        if (output := _once(engine, text, [*stage, UNREGISTERED])) is None:
            return None
        text = output
    return text


def has_unregistered(engine: OptEngine, text: str) -> bool:
    return _once(engine, text, []) is None and _once(engine, text, [UNREGISTERED]) is not None


def _once(engine: OptEngine, text: str, flags: Sequence[str]) -> str | None:
    data = text.encode(errors="backslashreplace")
    exit = engine.binary.ask(*flags, "--mlir-disable-threading", input=data, tries=1)
    return None if exit.stop or exit.status else without_banner(exit.stdout)


def functions_in(engine: OptEngine, text: str) -> list[Program]:
    """As the engine reads them. There are none if it refuses the text."""
    generic = printed(engine, text, [GENERIC])
    operations = None if generic is None else engine.read(generic)
    return [*programs_in(operations)] if isinstance(operations, list) else []
