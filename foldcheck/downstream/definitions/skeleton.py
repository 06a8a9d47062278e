"""A Python file of op declarations, in which only the meanings are left to write."""

import keyword
import re
import textwrap
from collections.abc import Iterator, Sequence

from foldcheck.downstream.definitions import pools
from foldcheck.downstream.definitions.model import OpDefinition, Slot
from foldcheck.ir import UNIT, FloatAttr, IntegerAttr, integers_of
from foldcheck.semantics.op import Op

_IMPORTS = {
    "foldcheck": "AnyType Op Unit attribute integer numbered operand operands optional_operand "
    "region result results same_type spelled",
    "foldcheck.dialects": "AnyAttribute Integers enum instance_of",
    "foldcheck.ir": "I32 FloatAttr parse_attribute",
}
_RESERVED = {*dir(Op), *" ".join(_IMPORTS.values()).split(), "self", "ctx", "operation"}
_OPERAND = {"one": "operand", "optional": "optional_operand", "variadic": "operands"}
_HEAD = '''"""The meanings of {dialects}. An op with none is unknown, unless --lowering is given."""

{imports}

# Valid instances of the ops are found from these files, with the engine's verifier.
DEFINITIONS = [{paths}]


class Defined(Op):
    generated = False
'''


def skeleton(ops: Sequence[OpDefinition], paths: Sequence[str]) -> str:
    body = "".join("\n\n" + "\n".join(_declaration(op)) + "\n" for op in ops)
    used = {"Op", *re.findall(r"\w+", re.sub(r'#(?!\w).*|"[^"]*"', "", body))}
    imports = [
        f"from {module} import {', '.join(names)}"
        for module, exported in _IMPORTS.items()
        if (names := [name for name in exported.split() if name in used])
    ]
    dialects = ", ".join(dict.fromkeys(_identifier(op.name.partition(".")[0]) for op in ops))
    listed = ", ".join(map(_string, paths))
    return _HEAD.format(dialects=dialects, imports="\n".join(imports), paths=listed) + body


def _identifier(name: str) -> str:
    name = re.sub(r"\W|^(?=\d)", "_", name, flags=re.ASCII)
    return f"{name}_" if name in _RESERVED or keyword.iskeyword(name) else name


def _string(text: str) -> str:
    return repr(text) if re.search(r'["\\]', text) or not text.isprintable() else f'"{text}"'


def _declaration(op: OpDefinition) -> Iterator[str]:
    title = "".join(word[:1].upper() + word[1:] for word in re.split(r"[\W_]", op.name)[1:])
    yield f"class {_identifier(title)}Op(Defined, name={_string(op.name)}):"
    yield from (f"    # {line}" for line in textwrap.wrap(op.summary, 94))
    if op.ends_block:
        yield "    terminator = True"
    elif op.is_pure and not op.regions:
        yield "    pure = True"
    shared: dict[str, str] = {}
    for names in op.same_types:
        names &= {slot.name for slot in (*op.operands, *op.results)}
        if len(names) > 1 and shared.keys().isdisjoint(names):
            variable = f"T{len({*shared.values()}) or ''}"
            shared |= dict.fromkeys(names, variable)
            yield f"    {variable} = same_type(AnyType)"
    for slot in op.operands:
        yield _field(slot, f"{_OPERAND[slot.arity]}({shared.get(slot.name, '')})")
    for slot in op.results:
        yield _field(slot, f"result{'s' * (slot.arity != 'one')}({shared.get(slot.name, '')})")
    for slot in op.attributes:
        kind = _kind(slot)
        kind += f", name={_string(slot.name)}" * (_identifier(slot.name) != slot.name)
        default = f", default={False if kind.startswith('Unit') else None}"
        yield _field(slot, f"attribute({kind}{default * (slot.arity == 'optional')})")
    if "resultSegmentSizes" in op.segments:
        yield "    resultSegmentSizes = attribute(Integers)"
    yield from (f"    {_identifier(name)} = region()" for name in op.regions)
    if not (
        op.ends_block or op.is_pure or op.operands or op.results or op.attributes or op.regions
    ):
        yield "    pass"
    if not op.ends_block:
        parameters = "".join(f", {_identifier(slot.name)}" for slot in op.operands)
        yield from ("", f"    # def meaning(self, ctx{parameters}):", "    #     return ...")


def _field(slot: Slot, call: str) -> str:
    comment = f"  # {textwrap.shorten(slot.summary, 60, placeholder='...')}" * bool(slot.summary)
    return f"    {_identifier(slot.name)} = {call}{comment}"


def _kind(slot: Slot) -> str:
    if slot.cases:
        return _enum(slot)
    taken = pools.parsed(slot.values) or [
        each
        for each in (*pools.builtin_attributes(), *pools.attributes_with(slot.numbers))
        if slot.test(each) is not False
    ]
    kinds = {
        "Unit": lambda each: each == UNIT,
        "integer()": lambda each: isinstance(each, IntegerAttr),
        "instance_of(FloatAttr)": lambda each: isinstance(each, FloatAttr),
        "Integers": lambda each: integers_of(each) is not None and not hasattr(each, "type"),
    }
    fitting = (kind for kind, fits in kinds.items() if taken and all(map(fits, taken)))
    return next(fitting, "AnyAttribute")


def _enum(slot: Slot) -> str:
    names = ", ".join(map(_string, slot.cases))
    for type, argument in (("i64", ""), ("i32", ", type=I32")):
        if slot.values == tuple(f"{number} : {type}" for number in range(len(slot.cases))):
            return f"numbered({names}{argument})"
    template = "{}".join(slot.values[0].rsplit(slot.cases[0], 1))
    is_plain = template.count("{") == template.count("}") == 1
    if is_plain and slot.values == tuple(map(template.format, slot.cases)):
        return f"spelled({_string(template)}, {names})"
    cases = zip(slot.values, slot.cases, strict=True)
    return (
        f"enum({{{', '.join(f'parse_attribute({_string(v)}): {_string(c)}' for v, c in cases)}}})"
    )
