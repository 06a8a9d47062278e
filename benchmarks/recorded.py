"""An engine for `--engine`: `mlir-opt-22`, which also writes down the programs of a search.

They go to the file that `RECORD` names, as one module, with the CPU seconds that this took in
comments. A program that the engine fails on would end a bare run, so it is left out.
"""

import os
import time
import uuid
from collections.abc import Sequence

from foldcheck.engines import make_engine
from foldcheck.ir import Program
from foldcheck.protocol.engine import Engine, Failure


def recorded() -> Engine:
    engine = make_engine("mlir-opt-22")
    fold = type(engine).fold

    def recording(programs: Sequence[Program]) -> list[Program | Failure]:
        answers = fold(engine, programs)
        started = time.process_time()
        with open(os.environ["RECORD"], "a") as file:
            for program, answer in zip(programs, answers, strict=True):
                file.write(_text(program) if isinstance(answer, Program) else "")
            file.write(f"// seconds: {time.process_time() - started}\n")
        return answers

    engine.fold = recording
    return engine


def _text(program: Program) -> str:
    if program.symbols:
        return f"// program\nmodule {{\n{program}}}\n"
    name = f'sym_name = "{program.name}"'
    return "// program\n" + str(program).replace(name, f'sym_name = "f{uuid.uuid4().hex[:12]}"')
