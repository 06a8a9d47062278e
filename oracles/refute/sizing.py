"""Reads from a program which sizes are worth running, and which arguments are sizes."""

from collections.abc import Sequence
from enum import Enum, auto

from foldcheck.errors import Unsupported
from foldcheck.ir import IntegerAttr, Program, SymbolAttr, Value, VectorType, integers_of
from foldcheck.oracles.refute.goals import affine_expressions, constant_of
from foldcheck.semantics.scenario import Options

_LARGEST_FACTOR = 512
_MAX_FACTORS = 5
_SMALL_SIZES = (3, 2, 1, 0)


class Role(Enum):
    """What an integer is used as. Where it has several roles, the first counts."""

    SIZE = auto()
    STEP = auto()
    START = auto()


_FIELDS = {
    **dict.fromkeys(["upper", "sizes", "size", "bounds"], Role.SIZE),
    **dict.fromkeys(["step", "strides"], Role.STEP),
    **dict.fromkeys(["lower", "offsets", "indices", "low", "high", "axis", "shift"], Role.START),
}


def roles_in(program: Program, options: Options) -> dict[Value, Role]:
    """By the operand fields that a value reaches, through other ops and calls."""
    seeds: dict[Role, list[Value]] = {role: [] for role in Role}
    sources: dict[Value, list[Value]] = {}
    for op in program.walk():
        declared = options.declaration(op)
        try:
            fields = (
                declared.spread(declared.operand_fields, len(op.operands), op) if declared else ()
            )
        except Unsupported:
            continue
        is_mapped = any(affine_expressions(op)) and (op.regions or not op.name.endswith("apply"))
        for field, value in zip(fields, op.operands, strict=False):
            usual = (Role.SIZE if op.regions else Role.START) if is_mapped else None
            if role := _FIELDS.get(field.name, usual if value.type.text == "index" else None):
                seeds[role].append(value)
        if op.successors or (op.operands and op.name.endswith("condition")):
            seeds[Role.SIZE] += op.operands[:1]
        callee = op.attributes.get("callee")
        called = program.symbols.get(callee.name) if isinstance(callee, SymbolAttr) else None
        for block in called.regions[0][:1] if called and called.regions else ():
            for parameter, value in zip(block.arguments, op.operands, strict=False):
                sources.setdefault(parameter, []).append(value)
    roles: dict[Value, Role] = {}
    for role, pending in seeds.items():
        for value in pending:
            if value not in roles:
                roles[value] = role
                is_plain = value.owner and not value.owner.regions
                pending += (
                    value.owner.operands if value.owner and is_plain else sources.get(value, ())
                )
    return roles


def sizes_for(programs: Sequence[Program], roles: Sequence[dict[Value, Role]]) -> list[int]:
    """Below, at and past each step, tile and factor, and twice past. The likeliest come first."""
    steps: set[int] = set()
    others: set[int] = set()
    largest = 0
    for program, known in zip(programs, roles, strict=True):
        for op in program.walk():
            if (number := constant_of(op)) is not None and op.result in known:
                (steps if known[op.result] is Role.STEP else others).add(abs(number))
            if number is not None and abs(number) <= _LARGEST_FACTOR:
                largest = max(largest, abs(number))
            if isinstance(step := op.attributes.get("step"), IntegerAttr):
                steps.add(step.value)
            for key in ("steps", "staticStep", "static_inner_tiles", "static_sizes"):
                steps.update((key in op.attributes and integers_of(op.attributes[key])) or ())
            for expression in affine_expressions(op):
                if isinstance(expression, int):
                    others.add(abs(expression))
                elif isinstance(divisor := getattr(expression, "rhs", None), int):
                    steps.update([divisor] if expression.kind not in "+*" else [])
            for value in op.results:
                if isinstance(value.type, VectorType):
                    steps.update(filter(None, value.type.shape))
    factors = [
        factor
        for found in (steps, others - steps)
        for factor in sorted(found, reverse=True)
        if 1 < factor <= _LARGEST_FACTOR
    ][:_MAX_FACTORS]
    sizes = [_SMALL_SIZES[0], 7]
    for scale, offset in ((1, 1), (2, 1), (1, 0), (1, -1), (2, 0)):
        sizes += [scale * factor + offset for factor in sorted(factors)]
    # A counter may be compared with any constant, so it must get past them all.
    return list(dict.fromkeys([*sizes, largest + 2, *_SMALL_SIZES]))
