"""From the instances of an op in examples to many more, which the engine's verifier then sifts."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from random import Random

from foldcheck.engines.pipelines import FOLDS_ONLY
from foldcheck.engines.text_engine import TextEngine
from foldcheck.ir import (
    Attribute,
    DenseAttr,
    FloatAttr,
    IntArrayAttr,
    IntegerAttr,
    Operation,
    Program,
    ShapedType,
    Type,
    integer_attr,
    parse_type,
)
from foldcheck.ir.single_ops import alone, is_folded_away, literal_places, the_op
from foldcheck.protocol.engine import Failure
from foldcheck.reduce.edits.types import retyped
from foldcheck.strategies.constant_values import draw_constant, has_constants, splat
from foldcheck.strategies.draws import SeededDraw

Instances = dict[str, list[Program]]
"""Functions of one op, by the op's name."""
_Vary = Callable[[Program, Sequence[Program], Random], Iterator[Program]]

_ELEMENTS = [
    parse_type(name)
    for name in ["i8", "f32", "i32", "i1", "i16", "f16", "i64", "bf16", "f64", "index"]
]
_COMMON_SHAPES = ((2,), (2, 2), (1,), ())
_MAX_TRIVIAL = 2
_TRIED_PER_ROUND = 2400
_LEAST_TRIED_PER_OP = 40
_MOST_TRIED_PER_OP = 200


def varied(seeds: Instances, engine: TextEngine, deadline: float) -> tuple[Instances, bool]:
    """The instances, and whether there was time for every round before `deadline`.

    Small shapes replace an example's own where they can, since they chain and prove faster.
    """
    rounds: list[Callable[[Instances, TextEngine], Instances]] = [
        _with_small_shapes,
        partial(_with_more, _other_elements),
        partial(_with_more, _other_settings),
        _without_picky,
        _with_few_trivial,
    ]
    found = seeds
    for improve in rounds:
        if time.time() > deadline:
            return found, False
        found = improve(found, engine)
    return found, True


def _with_small_shapes(found: Instances, engine: TextEngine) -> Instances:
    small = _valid_variants(found, _other_shapes, engine)
    return {name: small[name] or found[name] for name in found}


def _with_more(vary: _Vary, found: Instances, engine: TextEngine) -> Instances:
    more = _valid_variants(found, vary, engine)
    return {name: _distinct([*found[name], *more[name]]) for name in found}


def _with_few_trivial(found: Instances, engine: TextEngine) -> Instances:
    """Varying makes many that fold by their types alone, such as a cast to the same type."""
    singles = [single for some in found.values() for single in some]
    gone = set()
    for single, after in zip(singles, engine.fold_with(singles, FOLDS_ONLY), strict=True):
        if single.entry.arguments and is_folded_away(single, after):
            gone.add(single)
    return {
        name: [s for s in some if s not in gone] + [s for s in some if s in gone][:_MAX_TRIVIAL]
        for name, some in found.items()
    }


def _without_picky(found: Instances, engine: TextEngine) -> Instances:
    """Drops the instances whose verifier takes an argument, but not any constant in its place."""
    singles = [single for some in found.values() for single in some]
    answers = engine.fold_with(list(map(_on_constants, singles)), ())
    picky = {
        single
        for single, answer in zip(singles, answers, strict=True)
        if isinstance(answer, Failure) and not answer.verdict.is_finding
    }
    return {name: [s for s in some if s not in picky] or some for name, some in found.items()}


def _on_constants(single: Program) -> Program:
    single = single.clone()
    op = the_op(single)
    for place, value in enumerate(op.operands):
        if value.owner is None and has_constants(value.type):
            attributes = {"value": splat(value.type, 1)}
            single.entry.operations.insert(
                0, Operation("arith.constant", (), [value.type], attributes)
            )
            op.operands[place] = single.entry.operations[0].result
    return single


def _distinct(programs: Sequence[Program]) -> list[Program]:
    return list({str(program): program for program in programs}.values())


def _valid_variants(known: Instances, vary: _Vary, engine: TextEngine) -> Instances:
    share = min(max(_TRIED_PER_ROUND // len(known), _LEAST_TRIED_PER_OP), _MOST_TRIED_PER_OP)
    tried: list[Program] = []
    for name, singles in known.items():
        random = Random(name)
        # Each instance gives its first variant before any gives its second.
        shuffled = random.sample(singles, min(len(singles), share))
        ranked = [pair for one in shuffled for pair in enumerate(vary(one, singles, random))]
        tried += _distinct([each for _, each in sorted(ranked, key=lambda pair: pair[0])])[:share]
    valid: Instances = {name: [] for name in known}
    faults = set()
    for variant, answer in zip(tried, engine.fold_with(tried, ()), strict=True):
        # For each way in which the verifier itself dies, one stays for the search to report.
        if isinstance(answer, Failure):
            if not answer.verdict.is_finding or answer.key in faults:
                continue
            faults.add(answer.key)
        valid[the_op(variant).name].append(variant)
    return valid


def _types(single: Program) -> list[Type]:
    op = the_op(single)
    return list(dict.fromkeys(value.type for value in (*op.operands, *op.results)))


def _other_shapes(single: Program, _: Sequence[Program], random: Random) -> Iterator[Program]:
    shapes = [type.shape for type in _types(single) if isinstance(type, ShapedType)]
    extents = sorted({extent for shape in shapes for extent in shape if extent and extent > 1})

    def reshaped(change: Callable[[ShapedType], Sequence[int | None]]) -> Program:
        return retyped(
            single, lambda t: t.with_shape(change(t)) if isinstance(t, ShapedType) else t
        )

    if max(extents, default=0) <= 4:
        yield single
    for common in _COMMON_SHAPES if shapes else ():
        yield reshaped(lambda t, common=common: common if t.shape == shapes[0] else t.shape)  # type: ignore[misc]
    small = {old: min(2 + rank, 4) for rank, old in enumerate(extents)}
    yield reshaped(lambda t: [small.get(n or 0, n) for n in t.shape])
    yield reshaped(lambda t: [1 if n == 1 else 2 for n in t.shape])


def _other_elements(single: Program, _: Sequence[Program], random: Random) -> Iterator[Program]:
    elements = list(dict.fromkeys(type.element for type in _types(single)))
    for new in _ELEMENTS:
        for old in elements:
            if old is not new and has_constants(old):
                yield retyped(single, partial(_with_element, old, new))


def _with_element(old: Type, new: Type, type: Type) -> Type:
    return type.with_element(new) if type.element is old else type


def _other_settings(
    single: Program, others: Sequence[Program], random: Random
) -> Iterator[Program]:
    """Constant operands set free, and other values for them and for the op's attributes."""
    op = the_op(single)
    literals = literal_places(op)
    variants = [alone(op, [other for other in literals if other != place]) for place in literals]
    variants += [alone(op)] if len(literals) > 1 else []
    for place, owner in enumerate(single.entry.operations[:-1]):
        seen = [
            each for other in others for each in other.entry.operations if each.name == owner.name
        ]
        for key in owner.attributes:
            for value in _other_values(owner, key, seen, random):
                variants.append(single.clone())
                changed = variants[-1].entry.operations[place]
                changed.attributes = {**changed.attributes, key: value}
    yield from random.sample(variants, len(variants))


def _other_values(
    op: Operation, key: str, seen: Sequence[Operation], random: Random
) -> list[Attribute]:
    old = op.attributes[key]
    draw = SeededDraw(random.getrandbits(32))
    if key.endswith("SegmentSizes"):
        return []
    if isinstance(old, IntegerAttr | FloatAttr | DenseAttr) and has_constants(old.type):
        values = [draw_constant(draw, old.type, [old]) for _ in range(3)]
        if isinstance(old, IntegerAttr):
            values += [integer_attr(old.value + step, old.type) for step in (1, -1)]
    elif isinstance(old, IntArrayAttr):
        shuffled = random.sample(old.values, len(old.values))
        rows = [shuffled, sorted(old.values), *([n] * len(old.values) for n in (0, 1))]
        values = [replace(old, values=tuple(row)) for row in rows]
    else:
        values = [other.attributes.get(key, old) for other in seen]
    return [value for value in dict.fromkeys(values) if value != old]
