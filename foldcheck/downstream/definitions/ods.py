"""MLIR's op definitions in TableGen."""

import hashlib
import re

from foldcheck.downstream.definitions.model import Definitions, OpDefinition, Slot, Test
from foldcheck.downstream.definitions.predicates import UNKNOWN, readable, test_of
from foldcheck.downstream.definitions.records import Record, Records
from foldcheck.downstream.definitions.spellings import (
    cases_of,
    classes_of,
    enum_spellings,
    own_spellings,
    samples_in,
)
from foldcheck.downstream.definitions.tablegen import located, records_of
from foldcheck.errors import FoldcheckError

_SEGMENTS = {
    "AttrSizedOperandSegments": "operandSegmentSizes",
    "AttrSizedResultSegments": "resultSegmentSizes",
}
_NUMBER = re.compile(r"(?<![\w.])-?\d{1,9}\b")
_MAX_CASES = 64
_ARGUMENTS = ("TypeConstraint", "AttrConstraint", "Property")


def read_ods(name: str) -> Definitions:
    dump = records_of(located(name))
    records = Records(dump)
    reader = _Reader(records)
    named = [op for op in records.of("Op") if op["opDialect"] and op["opName"]]
    for op in named:
        if flaw := _flaw(op):
            raise FoldcheckError(f"{name}: {flaw}; correct the definition of {op.name}")
    ops = [*map(reader.op, named)]
    documented = records.of("TypeDef", "AttrDef", "Dialect", "Op")
    samples = [text for each in documented for text in samples_in(each["description"] or "")]
    spellings = [*own_spellings(records), *(text for text in samples if text[0] in "!#")]
    digest = hashlib.sha256(dump.encode(errors="surrogateescape")).hexdigest()
    return Definitions(name, digest, tuple(ops), tuple(dict.fromkeys(spellings)))


def _flaw(op: Record) -> str | None:
    """What `llvm-tblgen` lets through, and `mlir-tblgen` would not."""
    for field in ("arguments", "results", "regions", "successors"):
        if op[field] is None:
            return f"the {field} of {op_name(op)} are unset"
    for field, kinds in ("arguments", _ARGUMENTS), ("results", ("TypeConstraint",)):
        for n, (name, each) in enumerate(_constraints(op[field])):
            if not (isinstance(each, Record) and each.is_a(*kinds)):
                return f"{field[:-1]} {name or n} of {op_name(op)} is no {' or '.join(kinds)}"
    return None


class _Reader:
    def __init__(self, records: Records) -> None:
        self._classes = classes_of(records)
        self._tests: dict[str, Test] = {}
        self._enums = {each["className"]: each for each in records.of("EnumInfo")}
        self._names = {_cpp_class(op): op_name(op) for op in records.of("Op") if op["opDialect"]}

    def op(self, record: Record) -> OpDefinition:
        arguments, results = _constraints(record["arguments"]), _constraints(record["results"])
        values = [(name, each) for name, each in arguments if each.is_a("TypeConstraint")]
        others = [(name, each) for name, each in arguments if not each.is_a("TypeConstraint")]
        operands = [self._value(name or f"operand{n}", c) for n, (name, c) in enumerate(values)]
        outputs = [self._value(name or f"result{n}", c) for n, (name, c) in enumerate(results)]
        traits = record.traits()
        names = {trait.name for trait in traits}
        same = [frozenset(trait["values"]) for trait in traits if trait.is_a("AllTypesMatch")]
        if "SameOperandsAndResultType" in names:
            same.append(frozenset(slot.name for slot in operands + outputs))
        if "SameTypeOperands" in names:
            same.append(frozenset(slot.name for slot in operands))
        ends = [re.search(r"ImplicitTerminator<(?:.*::)?(\w+)>", t["trait"] or "") for t in traits]
        return OpDefinition(
            op_name(record),
            tuple(operands),
            tuple(outputs),
            tuple(self._attribute(name, c) for name, c in others if not c.is_a("DerivedAttr")),
            tuple(name or f"region{n}" for n, (name, _) in enumerate(record["regions"])),
            tuple(same),
            " ".join((record["summary"] or "").split()),
            tuple(dict.fromkeys(samples_in(record["description"] or ""))),
            is_pure={"NoMemoryEffect", "AlwaysSpeculatable"} <= names,
            ends_block="Terminator" in names or bool(record["successors"]),
            has_properties=any(each.is_a("Property") for _, each in others),
            segments=tuple(key for trait, key in _SEGMENTS.items() if trait in names),
            terminator=next((self._names.get(end[1]) for end in ends if end), None),
        )

    def _slot(self, name: str, count: str, constraint: Record) -> Slot:
        cpp = _condition(constraint["predicate"])
        if cpp not in self._tests:
            self._tests[cpp] = test_of(cpp, self._classes)
        numbers = tuple(dict.fromkeys(map(int, _NUMBER.findall(cpp))))
        summary = " ".join((constraint["summary"] or "").split())
        return Slot(name, count, self._tests[cpp], summary, numbers)

    def _value(self, name: str, constraint: Record) -> Slot:
        count = "optional" if constraint.is_a("Optional") else "one"
        return self._slot(name, "variadic" if constraint.is_a("Variadic") else count, constraint)

    def _attribute(self, name: str, constraint: Record) -> Slot:
        is_optional = constraint["isOptional"] or constraint["defaultValue"]
        slot = self._slot(name, "optional" if is_optional else "one", constraint)
        if constraint.is_a("Property"):
            return self._property(Slot(name, slot.arity, summary=slot.summary), constraint)
        while not constraint.is_a("EnumAttr", "EnumAttrInfo") and constraint["baseAttr"]:
            constraint = constraint["baseAttr"]
        if constraint.is_a("EnumAttr"):
            cases = tuple(cases_of(constraint["enum"]))
            return slot._replace(values=tuple(enum_spellings(constraint)), cases=cases)
        return _with_cases(slot, constraint) if constraint.is_a("EnumAttrInfo") else slot

    def _property(self, slot: Slot, property: Record) -> Slot:
        """It has no constraint on an attribute, so its C++ type says how it is written."""
        cpp = property["interfaceType"] or property["storageType"]
        name = re.findall(r"\w+", f"_ {cpp}")[-1]
        width = (re.findall(r"int(\d+)_t", cpp) or ["64"])[0]
        values = [f"{number} : i{width}" for number in (1, 0, 2, 4, 8, -1)]
        if name in self._enums:
            slot = _with_cases(slot, self._enums[name])
            values = [*slot.values]
        elif name == "bool":
            values = ["unit"] if "UnitAttr" in property["convertToAttribute"] else ["true", "false"]
        elif "tring" in name:
            values = ['"a"', '""']
        elif name in ("float", "double"):
            values = [f"{number} : f{32 if name == 'float' else 64}" for number in (1.0, 0.0, -0.5)]
        elif not re.fullmatch(r"u?int(?:\d+_t)?|unsigned", name):
            return slot._replace(test=lambda item: None)
        lists = [f"array<i{width}{numbers}>" for numbers in (": 0", ": 1, 2", "")]
        if "optional<" in cpp or "ArrayRef" in cpp:
            values = [f"[{value}]" for value in values] + lists * ("ArrayRef" in cpp)
            slot = slot._replace(cases=())
        return slot._replace(values=tuple(values))


def op_arguments(op: Record) -> list[tuple[str, Record]]:
    """Its operands and attributes, in the order in which a rewrite rule lists them."""
    return _constraints(op["arguments"] or [])


def constraint_test(constraint: Record) -> Test:
    return test_of(_condition(constraint["predicate"]), {})


def _with_cases(slot: Slot, enum: Record) -> Slot:
    """An enum that is stored as a number."""
    cases, width = dict([*cases_of(enum).items()][:_MAX_CASES]), enum["bitwidth"]
    width = width or enum["enumerants"][0]["valueType"]["bitwidth"]
    return slot._replace(values=tuple(f"{n} : i{width}" for n in cases.values()), cases=(*cases,))


def op_name(op: Record) -> str:
    return f"{op['opDialect']['name']}.{op['opName']}"


def _cpp_class(op: Record) -> str:
    return op.name.partition("_")[2] or op.name


def _constraints(arguments: list[tuple[str, Record]]) -> list[tuple[str, Record]]:
    """Without the effects that may be wrapped around them."""
    return [
        (name, each["constraint"] if isinstance(each, Record) and each.is_a("OpVariable") else each)
        for name, each in arguments
    ]


def _condition(predicate: Record | None, changes: tuple[tuple[str, str], ...] = ()) -> str:
    """The C++ that `mlir-tblgen` makes of it. `changes` are made to each leaf, innermost first."""

    def changed(text: str) -> str:
        for old, new in changes:
            text = text.replace(old, new)
        return text

    if predicate is None:
        return "true"
    if predicate.is_a("CPred"):
        return readable(changed(predicate["predExpr"]))
    if predicate.is_a("SubstLeaves"):
        inner = ((predicate["pattern"], predicate["replacement"]), *changes)
        return _condition(predicate["children"][0], inner)
    parts = [_condition(child, changes) for child in predicate["children"] or ()]
    if predicate.is_a("Concat"):
        return readable(changed(predicate["prefix"]) + parts[0] + changed(predicate["suffix"]))
    if predicate.is_a("Neg"):
        return f"(!{parts[0]})"
    if predicate.is_a("And"):
        return f"({' && '.join(parts) or 'true'})"
    return f"({' || '.join(parts) or 'false'})" if predicate.is_a("Or") else UNKNOWN
