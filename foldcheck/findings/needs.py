"""What a fault cannot do without.

The reducer has tried the program without each of these, and the judge its witness, so one that is
still there is needed.
"""

import re
from collections.abc import Iterator

from foldcheck.findings.features import Class, type_classes, uses_own_result
from foldcheck.findings.trials import Trial
from foldcheck.ir import (
    DYNAMIC,
    INDEX,
    POISON,
    Block,
    DenseAttr,
    IntegerAttr,
    IntegerType,
    Operation,
    Program,
    Region,
    SparseAttr,
    defined_values,
    integers_of,
    is_constant,
    signed,
)
from foldcheck.verdicts import OVERLAPS, Key, Symptom

_EXTREME = 2**31


class Need(Key):
    POISON = "poison"
    EXTREME_INDEX = "extreme index"
    OVERLAP = "overlapping arguments"
    SCALABLE = "scalable vector"
    TINY_FLOAT = "tiny float"
    TINY_INTEGER = "tiny integer"
    WIDE_INTEGER = "wide integer"
    SPARSE_CONSTANT = "sparse constant"
    EMPTY_SHAPE = "empty shape"
    DEAD_CODE = "dead code"
    USE_DEF_CYCLE = "use-def cycle"


_OF_CLASSES: dict[str, Need] = {
    Class.SCALABLE: Need.SCALABLE,
    Class.TINY_FLOAT: Need.TINY_FLOAT,
    Class.WIDE_INTEGER: Need.WIDE_INTEGER,
}


def needs_of(trial: Trial) -> list[Need]:
    found = program_needs(trial.before)
    # No cause's key has this one, since widening may fail on one hit and succeed on the next.
    elements = {value.type.element for value in defined_values(trial.before.function)}
    if any(isinstance(type, IntegerType) and 1 < type.width < 8 for type in elements):
        found.add(Need.TINY_INTEGER)
    if example := trial.judgement.counterexample:
        indices = [text for text in example.inputs if re.search(r"(?:: |[<x])index\b", text)]
        numbers = [int(n) for text in indices for n in re.findall(r"\d+", text.partition(" : ")[0])]
        rows = [
            (Need.POISON, any(Symptom.POISON in text for text in example.inputs)),
            (Need.EXTREME_INDEX, any(number >= _EXTREME for number in numbers)),
            (Need.OVERLAP, any(OVERLAPS in note for note in example.notes)),
        ]
        found |= {need for need, holds in rows if holds}
    return [need for need in Need if need in found]


def program_needs(program: Program) -> set[Need]:
    found: set[Need] = set()
    types = {value.type for value in program.entry.arguments}
    for op in (program.function, *program.function.walk()):
        types.update(value.type for value in op.results)
        found.update(_of_attributes(op))
        for region in op.regions:
            found.update(_of_region(op, region))
    for type in types:
        found.update(filter(None, map(_OF_CLASSES.get, type_classes(type))))
        if 0 in getattr(type, "shape", ()):
            found.add(Need.EMPTY_SHAPE)
    return found


def _of_attributes(op: Operation) -> Iterator[Need]:
    for value in op.attributes.values():
        numbers: tuple[int, ...] = ()
        if isinstance(value, IntegerAttr) and value.type is INDEX:
            numbers = (value.value,)
        elif isinstance(value, DenseAttr) and value.type.element is INDEX:
            numbers = tuple(signed(n, INDEX.width) for n in value.elements if isinstance(n, int))
        elif not is_constant(op):
            numbers = tuple(n for n in integers_of(value) or () if n != DYNAMIC)
        if any(abs(number) >= _EXTREME for number in numbers):
            yield Need.EXTREME_INDEX
        if isinstance(value, SparseAttr):
            yield Need.SPARSE_CONSTANT
    if POISON in op.attributes.values() or op.name.endswith(".poison"):
        yield Need.POISON


def _of_region(owner: Operation, region: Region) -> Iterator[Need]:
    reached: list[Block] = region[:1]
    for block in reached:
        ends = block.operations[-1:]
        reached += dict.fromkeys(b for end in ends for b in end.successors if b not in reached)
    is_dead = len(reached) < len(region)
    if is_dead:
        yield Need.DEAD_CODE
    ops = [op for block in region for op in block.operations]
    if (is_dead or owner.name == "builtin.module") and uses_own_result(ops):
        yield Need.USE_DEF_CYCLE
