"""The programs that a user gives `verify` to start from."""

import os
from collections.abc import Iterator, Sequence

from foldcheck.api.options import Path
from foldcheck.dialects import Op
from foldcheck.engines.embedded.validity import misfit
from foldcheck.engines.lit import read_file
from foldcheck.errors import FoldcheckError
from foldcheck.ir import Program
from foldcheck.paths import files_in
from foldcheck.protocol.engine import Engine

Seeds = Program | Path | Sequence[Program | Path]


def seed_programs(
    seeds: Seeds, engine: Engine, ops: Sequence[type[Op]]
) -> dict[str, list[Program]]:
    """For each op, the functions that have it."""
    given = [seeds] if isinstance(seeds, Program | str | os.PathLike) else seeds
    programs = [program for seed in given for program in _programs(seed, engine)]
    by_op = {
        op.name: [p for p in programs if any(each.name == op.name for each in p.function.walk())]
        for op in ops
    }
    if given and not any(by_op.values()):
        raise FoldcheckError(f"no function in `seeds` has {' or '.join(by_op)}")
    for program in (program for own in by_op.values() for program in own):
        if flaw := misfit(program.function.walk()):
            raise FoldcheckError(f"in the seed @{program.name}, {flaw[1]}")
    return by_op


def _programs(seed: object, engine: Engine) -> Iterator[Program]:
    if isinstance(seed, Program):
        yield seed
        return
    if not isinstance(seed, str | os.PathLike) or "{" in os.fspath(seed):
        raise FoldcheckError(
            "a seed is a file, a folder or a Program; foldcheck.ir.read_program makes one of text"
        )
    for file in files_in([seed]):
        for function in read_file(file, engine):
            if not isinstance(function.program, Program):
                raise FoldcheckError(f"cannot read the seed {file}: {function.program.reason}")
            yield function.program
