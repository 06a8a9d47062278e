"""Ops that foldcheck has no generator for, learned from examples or from xDSL's classes."""

import math
import pickle
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from foldcheck.dialects import Op
from foldcheck.downstream.targets import is_python, load_dialect
from foldcheck.downstream.variants import Instances, varied
from foldcheck.engines.lit import read_file
from foldcheck.engines.pipelines import passes_in, split_flags
from foldcheck.engines.text_engine import TextEngine, as_text_engine
from foldcheck.engines.user_modules import load_module, split_member
from foldcheck.errors import BudgetError, FoldcheckError, suggestion
from foldcheck.ir import Operation, Program, SymbolAttr
from foldcheck.ir.single_ops import alone, inputs_of, literal_places
from foldcheck.paths import files_in
from foldcheck.protocol.engine import Capability, Engine
from foldcheck.semantics import registry
from foldcheck.strategies.generator import can_generate
from foldcheck.strategies.instances import op_classes

_SCAFFOLDING = ("builtin", "func", "test")
_MAX_SEEDS_PER_OP = 40


class Learning(NamedTuple):
    """With no `targets`, every op in the examples is learned.

    The examples are studied once, and what they taught goes to the workers in `packed`. `notes`
    say what there was no time for.
    """

    targets: tuple[str, ...]
    examples: tuple[str, ...]
    packed: bytes
    notes: tuple[str, ...]

    def ops(self, engine: Engine) -> list[type[Op]]:
        return _ops(self, engine)


def plan_learning(
    targets: Sequence[str], examples: Sequence[str], engine: Engine, deadline: float = math.inf
) -> tuple[Learning | None, list[str]]:
    """What there is to learn, and the targets that foldcheck's own declarations serve."""
    if not targets and not examples:
        return None, _rewritten_by_xdsl(passes_in(split_flags(engine.pipeline)))
    declared = [target for target in targets if _is_declared(target)]
    if not examples and len(declared) == len(targets):
        return None, declared
    if not (reader := as_text_engine(engine)):
        raise FoldcheckError(f"{engine.name} reads no other dialects; name your own with --engine")
    wanted = targets if examples else [target for target in targets if target not in declared]
    learning = _study(wanted, files_in(examples), reader, deadline)
    names = [op.name for op in learning.ops(engine)]
    for target in wanted:
        if target not in declared and not is_python(target) and not _matching(names, [target]):
            raise _unknown(target, learning, engine)
    if not names and not declared:
        where = f"in {', '.join(examples)}" if examples else f"of {', '.join(targets)}"
        raise FoldcheckError(f"there is no op to learn {where}; give --examples that use the ops")
    return learning, declared


def _rewritten_by_xdsl(passes: Sequence[str]) -> list[str]:
    """xDSL is slow, and says which ops two of its passes rewrite. Others still make operands."""
    from foldcheck.engines.xdsl.dialects import has_rewrites, op_named

    names = [op.name for op in registry.all_ops() if can_generate(op)]
    if "constant-fold-interp" in passes:
        from foldcheck.engines.xdsl.interpreting import can_interpret

        # That pass takes only ops whose operands are all constants, which few but these have.
        return [name for name in names if name.startswith("arith.") and can_interpret(name)]
    if "canonicalize" in passes[:1]:
        return [name for name in names if (cls := op_named(name)) and has_rewrites(cls)]
    return []


def _is_declared(target: str) -> bool:
    if is_python(target):
        return any(can_generate(op) for op in load_dialect(target))
    op = registry.lookup(target)
    return any(can_generate(op) for op in ([op] if op else registry.all_ops(target)))


def _unknown(target: str, learning: Learning, engine: Engine) -> FoldcheckError:
    if not learning.examples:
        known = [op.name for op in registry.all_ops()]
        advice = "; give --examples that use it, if it has its own types"
        hint = suggestion(target, [*registry.dialect_names(), *known]) or advice
        return FoldcheckError(f"foldcheck cannot generate {target} for {engine.name}{hint}")
    seen = {op.name for file in learning.examples for op in _example_ops(file, engine)}
    hint = suggestion(target, seen | {name.partition(".")[0] for name in seen})
    return FoldcheckError(
        f"no function in the examples that {engine.name} reads uses {target}"
        f"{hint or '; `foldcheck check` on them says which it refuses'}"
    )


def _matching(names: Sequence[str], targets: Sequence[str]) -> list[str]:
    return [name for name in names if name in targets or name.partition(".")[0] in targets]


def _study(
    targets: Sequence[str], files: Sequence[str], engine: TextEngine, deadline: float
) -> Learning:
    """Reading gets half of the time, and the rest only while a target has no example."""
    names = _from_xdsl(targets)[0] if _has_xdsl_classes(engine) else targets
    sought = [name for name in targets if not is_python(name) and not _is_declared(name)]
    halfway, notes = (time.time() + deadline) / 2, []
    seeds: dict[str, dict[str, Program]] = {}
    for done, file in enumerate(sorted(files, key=lambda file: -_mentions(file, sought))):
        read = f"there was time to learn from only {done} of {len(files)} example files"
        missing = [target for target in sought if not _matching([*seeds], [target])]
        if time.time() > halfway and seeds and not missing:
            notes.append(read)
            break
        if time.time() > deadline and done:
            wanted = ", ".join(missing) or "op to learn"
            raise BudgetError(f"{read}, which have no {wanted}; try a larger --budget")
        _add_seeds(seeds, _example_ops(file, engine, is_alone=len(files) == 1), names)
    instances = {name: list(singles.values()) for name, singles in sorted(seeds.items())}
    instances, is_whole = varied(instances, engine, deadline) if instances else ({}, True)
    if not is_whole:
        notes.append("there was no time to vary the examples fully; try a larger --budget")
    packed = zlib.compress(pickle.dumps(instances), 1)
    return Learning(tuple(targets), tuple(files), packed, tuple(notes))


def _mentions(file: str, targets: Sequence[str]) -> int:
    """How many of them the file spells. A pipe can be read only once, and is not looked into."""
    with suppress(OSError):
        data = Path(file).read_bytes() if targets and Path(file).is_file() else b""
        return sum(target.encode() in data for target in targets)
    return 0


@lru_cache(maxsize=4)
def _ops(learning: Learning, engine: Engine) -> list[type[Op]]:
    instances = _from_xdsl(learning.targets)[1] if _has_xdsl_classes(engine) else {}
    return op_classes(instances | pickle.loads(zlib.decompress(learning.packed)))


def _has_xdsl_classes(engine: Engine) -> bool:
    return Capability.XDSL_CLASSES in engine.capabilities


def _has_generator(name: str) -> bool:
    declared = registry.lookup(name)
    return declared is not None and can_generate(declared)


def _from_xdsl(targets: Sequence[str]) -> tuple[list[str], Instances]:
    """The targets with each Python one as the names of its ops, and those ops' instances."""
    from foldcheck.engines.xdsl import dialects
    from foldcheck.engines.xdsl.signatures import instances_of

    subjects: list[dialects.Subject | None] = []
    for target in targets:
        if is_python(target):
            source, member = split_member(target)
            module = load_module(source)
            subjects += [getattr(module, member)] if member else dialects.adopt_module(module)
        else:
            subjects.append(dialects.dialect_named(target) or dialects.op_named(target))
    classes = [cls for subject in subjects if subject for cls in dialects.ops_of(subject)]
    instances = {cls.name: instances_of(cls) for cls in classes if not _has_generator(cls.name)}
    return [*targets, *instances], instances


def _example_ops(file: str, engine: Engine, is_alone: bool = False) -> Iterator[Operation]:
    """Every op but terminators. A file of many that cannot be read costs only its own examples."""
    try:
        functions = read_file(file, engine)
    except FoldcheckError:
        if is_alone:
            raise
        return
    for function in functions:
        program = function.program
        for block in program.function.blocks() if isinstance(program, Program) else ():
            yield from block.operations[:-1]


def _add_seeds(
    seeds: dict[str, dict[str, Program]], ops: Iterator[Operation], targets: Sequence[str]
) -> None:
    for op in ops:
        is_wanted = _matching([op.name], targets) if targets else op.dialect not in _SCAFFOLDING
        is_served = op.dialect in registry.dialect_names() and _has_generator(op.name)
        is_closed = len(inputs_of(op)) == len(op.operands) and not any(
            isinstance(value, SymbolAttr) for value in op.attributes.values()
        )
        if is_wanted and is_closed and not is_served:
            single = alone(op, literal_places(op))
            if len(seeds.setdefault(op.name, {})) < _MAX_SEEDS_PER_OP:
                seeds[op.name][str(single)] = single
