"""Ops that foldcheck has no generator for, learned from examples, definitions or xDSL."""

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
from foldcheck.downstream.cache import Entry, contents_of
from foldcheck.downstream.definitions.model import Definitions
from foldcheck.downstream.targets import (
    definitions_in,
    has_generator,
    is_dialect_file,
    is_python,
    load_dialect,
)
from foldcheck.downstream.variants import Instances, varied
from foldcheck.engines.lit import read_file
from foldcheck.engines.pipelines import passes_in, split_flags
from foldcheck.engines.text_engine import TextEngine, as_text_engine
from foldcheck.engines.user_modules import load_module, split_member
from foldcheck.errors import BudgetError, FoldcheckError, suggestion
from foldcheck.ir import Operation, Program, SymbolAttr
from foldcheck.ir.single_ops import alone, inputs_of, literal_places
from foldcheck.paths import files_in
from foldcheck.protocol.engine import Capability, Engine, Failure, FailureKind
from foldcheck.semantics import registry
from foldcheck.strategies.generator import can_generate
from foldcheck.strategies.instances import op_classes
from foldcheck.text import counted

_SCAFFOLDING = ("builtin", "func", "test")
_MAX_SEEDS_PER_OP = 40


class Learning(NamedTuple):
    """With no `targets`, every op in the examples is learned.

    The examples are studied once, and what they taught goes to the workers in `packed`. `notes`
    say what could not be learned.
    """

    targets: tuple[str, ...]
    packed: bytes
    notes: tuple[str, ...]

    def ops(self, engine: Engine) -> list[type[Op]]:
        return _ops(self, engine)


class _Studied(NamedTuple):
    """What the examples taught. `seen` names all their ops, and `refusal` is among the `notes`."""

    instances: Instances
    notes: list[str]
    seen: list[str]
    refusal: str


def plan_learning(
    targets: Sequence[str],
    examples: Sequence[str],
    engine: Engine,
    deadline: float = math.inf,
    dialects: Sequence[str] = (),
) -> tuple[Learning | None, list[str]]:
    """What there is to learn, and the targets that foldcheck's own declarations serve."""
    definitions = definitions_in(dialects)
    targets = _with_defined_dialects(targets, definitions)
    if not targets and not examples:
        return None, _rewritten_by_xdsl(passes_in(split_flags(engine.pipeline)))
    declared = [target for target in targets if _is_declared(target)]
    learnable = [op.name for each in definitions for op in each.ops if not has_generator(op.name)]
    defined = _matching(learnable, targets)
    if not examples and not defined and len(declared) == len(targets):
        return None, declared
    if not (reader := as_text_engine(engine)):
        raise FoldcheckError(f"{engine.name} reads no other dialects; name your own with --engine")
    wanted = targets if examples else [target for target in targets if target not in declared]
    now = time.time()
    studied = _study(
        wanted, files_in(examples), reader, (now + deadline) / 2 if defined else deadline
    )
    instances, notes = studied.instances, [*studied.notes]
    if defined:
        from foldcheck.downstream.defined import defined_instances

        more, remarks = defined_instances(definitions, defined, instances, reader, deadline)
        instances = {
            name: more.get(name, []) + instances.get(name, []) for name in more | instances
        }
        notes += remarks
    packed = zlib.compress(pickle.dumps(instances), 1)
    learning = Learning(tuple(wanted), packed, tuple(notes))
    names = [op.name for op in learning.ops(engine)]
    for target in wanted:
        if target in declared or is_python(target) or _matching(names, [target]):
            continue
        if _matching(defined, [target]):
            said = "; ".join(notes) or "it only ends blocks or makes constants"
            is_late = time.time() > deadline
            raise (BudgetError if is_late else FoldcheckError)(f"cannot generate {target}: {said}")
        raise _unknown(target, [*studied.seen, *learnable], studied, bool(examples), engine)
    if not names and not declared:
        where = f"in {', '.join(examples)}" if examples else f"of {', '.join(targets)}"
        advice = studied.refusal or "give --examples that use the ops"
        raise FoldcheckError(f"there is no op to learn {where}; {advice}")
    return learning, declared


def _with_defined_dialects(targets: Sequence[str], definitions: list[Definitions]) -> list[str]:
    """A file of definitions stands for its dialects. With no target, every such file does."""
    names = []
    for target in targets:
        is_whole_file = is_dialect_file(target) and not (
            is_python(target) and split_member(target)[1]
        )
        own = definitions_in([target]) if is_whole_file else []
        names += _dialects_of(own) + [target] * (
            not own or (is_python(target) and _is_declared(target))
        )
    return list(dict.fromkeys(names or _dialects_of(definitions)))


def _dialects_of(definitions: list[Definitions]) -> list[str]:
    return [op.name.partition(".")[0] for each in definitions for op in each.ops]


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


def _unknown(
    target: str, seen: Sequence[str], studied: _Studied, has_examples: bool, engine: Engine
) -> FoldcheckError:
    names = {*seen, *(name.partition(".")[0] for name in seen)}
    if not has_examples:
        known = [*names, *registry.dialect_names(), *(op.name for op in registry.all_ops())]
        hint = suggestion(target, known) or "; give --examples that use it, if it has its own types"
        return FoldcheckError(f"foldcheck cannot generate {target} for {engine.name}{hint}")
    hint = f"; {studied.refusal}" if studied.refusal else suggestion(target, names - {target})
    return FoldcheckError(
        f"no function in the examples that {engine.name} reads uses {target}{hint}"
    )


def _matching(names: Sequence[str], targets: Sequence[str]) -> list[str]:
    return [name for name in names if name in targets or name.partition(".")[0] in targets]


def _study(
    targets: Sequence[str], files: Sequence[str], engine: TextEngine, deadline: float
) -> _Studied:
    if not files:
        return _Studied({}, [], [], "")
    contents = contents_of(files)
    entry = Entry(engine, contents and [*targets, *contents])
    with suppress(TypeError):
        return _Studied(*entry.read())
    studied, is_whole = _study_afresh(targets, files, engine, deadline)
    if is_whole:
        entry.write(studied)
    return studied


def _study_afresh(
    targets: Sequence[str], files: Sequence[str], engine: TextEngine, deadline: float
) -> tuple[_Studied, bool]:
    """Reading gets half of the time, and the rest only while a target has no example."""
    names = _from_xdsl(targets)[0] if _has_xdsl_classes(engine) else targets
    sought = [name for name in targets if not is_python(name) and not _is_declared(name)]
    halfway, notes = (time.time() + deadline) / 2, []
    seeds: dict[str, dict[str, Program]] = {}
    seen: set[str] = set()
    refusals: list[str] = []
    for done, file in enumerate(sorted(files, key=lambda file: -_mentions(file, sought))):
        read = f"there was time to learn from only {done} of {len(files)} example files"
        missing = [target for target in sought if not _matching([*seeds], [target])]
        if time.time() > halfway and seeds and not missing:
            notes.append(read)
            break
        if time.time() > deadline and done:
            wanted = ", ".join(missing) or "op to learn"
            raise BudgetError(f"{read}, which have no {wanted}; try a larger --budget")
        ops = [*_example_ops(file, engine, refusals, is_alone=len(files) == 1)]
        seen.update(op.name for op in ops)
        _add_seeds(seeds, ops, names)
    instances = {name: list(singles.values()) for name, singles in sorted(seeds.items())}
    instances, is_varied = varied(instances, engine, deadline) if instances else ({}, True)
    if not is_varied:
        notes.append("there was no time to vary the examples fully; try a larger --budget")
    is_whole, refusal = not notes, ""
    if refusals:
        first = ", first" if refusals[1:] else ""
        refusal = f"{engine.name} refuses {counted(len(refusals), 'example')}{first}: {refusals[0]}"
        notes.append(refusal)
    return _Studied(instances, notes, sorted(seen), refusal), is_whole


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
    instances = {cls.name: instances_of(cls) for cls in classes if not has_generator(cls.name)}
    return [*targets, *instances], instances


def _example_ops(
    file: str, engine: Engine, refusals: list[str], is_alone: bool
) -> Iterator[Operation]:
    """Every op but terminators. A file of many that cannot be read costs only its own examples."""
    try:
        functions = read_file(file, engine)
    except FoldcheckError as error:
        if is_alone:
            raise
        refusals.append(str(error))
        return
    for function in functions:
        program = function.program
        if isinstance(program, Failure) and program.kind is not FailureKind.EXPECTED:
            is_placed = program.reason.startswith(file)
            refusals.append(f"{'' if is_placed else f'{file}:{function.line}: '}{program.reason}")
        for block in program.function.blocks() if isinstance(program, Program) else ():
            yield from block.operations[:-1]


def _add_seeds(
    seeds: dict[str, dict[str, Program]], ops: Sequence[Operation], targets: Sequence[str]
) -> None:
    for op in ops:
        is_wanted = _matching([op.name], targets) if targets else op.dialect not in _SCAFFOLDING
        is_served = op.dialect in registry.dialect_names() and has_generator(op.name)
        is_closed = len(inputs_of(op)) == len(op.operands) and not any(
            isinstance(value, SymbolAttr) for value in op.attributes.values()
        )
        if is_wanted and is_closed and not is_served:
            single = alone(op, literal_places(op))
            if len(seeds.setdefault(op.name, {})) < _MAX_SEEDS_PER_OP:
                seeds[op.name][str(single)] = single
