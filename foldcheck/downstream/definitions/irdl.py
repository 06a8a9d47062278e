"""Op definitions in IRDL, MLIR's own dialect for them."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from itertools import islice, product

from foldcheck.downstream.definitions.model import Definitions, Item, OpDefinition, Slot
from foldcheck.downstream.definitions.predicates import (
    Classes,
    all_hold,
    any_holds,
    is_a,
    kind_of,
    test_of,
)
from foldcheck.engines import make_engine
from foldcheck.engines.lit.reading import open_source, read_pieces
from foldcheck.engines.lit.source import Source
from foldcheck.errors import FoldcheckError, ReadError
from foldcheck.ir import (
    ArrayAttr,
    Attribute,
    OpaqueAttr,
    Operation,
    StringAttr,
    Type,
    TypeAttr,
    Value,
    parse_attribute,
    print_operation,
    symbol_name,
)
from foldcheck.ir.modules import members_of
from foldcheck.ir.syntax import split_list
from foldcheck.protocol.engine import Failure

_ANYTHING = ("i8", "i32", "f32", "f64", "i1", "index", "8", "1 : i32", '"a"', "vector<2xi8>")
_BUILTIN_CLASSES = {
    "tensor": "RankedTensor",
    "memref": "MemRef",
    "dense_int_or_fp_elements": "DenseElements",
}
_SEGMENTS = {"irdl.operands": "operandSegmentSizes", "irdl.results": "resultSegmentSizes"}
_MAX_SPELLINGS = 16
_NO_CLASSES: Classes = {}


def read_irdl(path: str) -> Definitions:
    source = open_source(path, make_engine("embedded"))
    dialects = [
        op for top in _read(source) for op in (top, *top.walk()) if op.name == "irdl.dialect"
    ]
    members = [(symbol_name(each) or "", op) for each in dialects for op in members_of(each)]
    reader = _Reader(members)
    ops = [reader.op(dialect, op) for dialect, op in members if op.name == "irdl.operation"]
    spellings = [text for kind in reader.kinds.values() for text in reader.spellings(kind)]
    # `tblgen-to-irdl` leaves the parameters out.
    bare = [text for text in spellings if text in reader.kinds.values()]
    spellings += [f"{kind}<{guess}>" for guess in (*bare[:20], *_ANYTHING) for kind in bare]
    text = "".join(map(print_operation, dialects))
    digest = hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()
    return Definitions(path, digest, tuple(ops), tuple(spellings), source.text)


def _read(source: Source) -> Iterator[Operation]:
    """As the embedded engine reads any file: with the newest `mlir-opt`."""
    sections, engine = source.sections(None), make_engine("embedded")
    for piece, answer in read_pieces(source, sections, engine)[1].items() if sections else ():
        if isinstance(answer, Failure):
            raise FoldcheckError(f"{piece.placed(answer.reason)}; correct the IRDL")
        yield from answer


def _strings(attribute: Attribute | None) -> list[str]:
    items = attribute.items if isinstance(attribute, ArrayAttr) else [attribute]
    return [item.value for item in items if isinstance(item, StringAttr)]


def _unwrapped(item: Item) -> Item:
    """IRDL does not tell a type from the attribute that holds it."""
    return item.value if isinstance(item, TypeAttr) else item


class _Reader:
    def __init__(self, members: Sequence[tuple[str, Operation]]) -> None:
        self.kinds: dict[tuple[str, str], str] = {}
        self._parameters: dict[str, list[Value]] = {}
        for dialect, op in members:
            if sigil := {"irdl.type": "!", "irdl.attribute": "#"}.get(op.name):
                name = (symbol_name(op) or "").lstrip("!#")
                kind = self.kinds[dialect, name] = f"{sigil}{dialect}.{name}"
                lists = [each for each in members_of(op) if each.name == "irdl.parameters"]
                self._parameters[kind] = lists[0].operands if lists else []

    def op(self, dialect: str, op: Operation) -> OpDefinition:
        lists = {each.name: each for each in members_of(op)}
        operands, results, attributes, regions = (
            self._slots(lists.get(f"irdl.{what}s"), what)
            for what in ("operand", "result", "attribute", "region")
        )
        # A constraint stands for one type, however often it is used.
        users: dict[Value, set[str]] = {}
        for slot, constraint in operands + results:
            users.setdefault(constraint, set()).add(slot.name)
        return OpDefinition(
            f"{dialect}.{symbol_name(op)}",
            tuple(slot for slot, _ in operands),
            tuple(slot for slot, _ in results),
            tuple(slot for slot, _ in attributes),
            tuple(slot.name for slot, _ in regions),
            tuple(frozenset(names) for names in users.values() if len(names) > 1),
            samples=tuple(
                str(c.attributes["expected"]) for c in members_of(op) if c.name == "irdl.is"
            ),
            segments=tuple(
                key
                for key, slots in zip(_SEGMENTS.values(), (operands, results), strict=True)
                if sum(slot.arity != "one" for slot, _ in slots) > 1
            ),
        )

    def _slots(self, op: Operation | None, what: str) -> list[tuple[Slot, Value]]:
        if op is None:
            return []
        names = _strings(op.attributes.get("names") or op.attributes.get("attributeValueNames"))
        counts = re.findall(r"single|optional|variadic\b", str(op.attributes.get("variadicity")))
        slots = []
        for n, constraint in enumerate(op.operands):
            count = counts[n].replace("single", "one") if counts else "one"
            slot = Slot(
                names[n] if names else f"{what}{n}",
                count,
                lambda item, constraint=constraint: self._holds(constraint, _unwrapped(item)),  # type: ignore[misc]
            )
            slots.append((slot, constraint))
        return slots

    def _kind(self, op: Operation) -> str:
        if name := _strings(op.attributes.get("base_name")):
            return name[0]
        reference = op.attributes.get("base_ref") or op.attributes["base_type"]
        *dialect, last = re.findall(r'@"?[!#]?([^":]+)', str(reference))
        kinds = (k for (own, n), k in self.kinds.items() if n == last and dialect in ([], [own]))
        return next(kinds, "")

    def _holds(self, constraint: Value, item: Item) -> bool | None:
        op = constraint.owner
        assert op
        inner = (self._holds(each, item) for each in op.operands)
        match op.name:
            case "irdl.any":
                return True
            case "irdl.is":
                return _unwrapped(op.attributes["expected"]) == item
            case "irdl.any_of":
                return any_holds(inner)
            case "irdl.all_of":
                return all_hold(inner)
            case "irdl.c_pred":
                wrapped = TypeAttr(item) if isinstance(item, Type) else item
                test = test_of(_strings(op.attributes["pred"])[0], _NO_CLASSES)
                return any_holds([test(item), test(wrapped)])
            case "irdl.base" | "irdl.parametric":
                return self._has_base(op, item)
        return None

    def _has_base(self, op: Operation, item: Item) -> bool | None:
        kind = self._kind(op)
        if kind[1:].startswith("builtin."):
            name = kind.partition(".")[2]
            name = _BUILTIN_CLASSES.get(name) or name.title().replace("_", "")
            return is_a(name + ("Type" if kind[0] == "!" else "Attr"), _NO_CLASSES)(item)
        if kind_of(item) != kind or not op.operands:
            return kind_of(item) == kind
        try:
            parameters = [*map(parse_attribute, split_list(OpaqueAttr(str(item)).body))]
        except ReadError:
            return None
        return all_hold(map(self._holds, op.operands, map(_unwrapped, parameters)))

    def spellings(self, kind: str, parameters: Sequence[Value] = (), depth: int = 0) -> list[str]:
        parameters = parameters or self._parameters.get(kind, ())
        options = [self._values(each, depth + 1)[:6] for each in parameters]
        chosen = islice(product(*options), _MAX_SPELLINGS)
        return [f"{kind}<{', '.join(values)}>" if values else kind for values in chosen]

    def _values(self, constraint: Value, depth: int) -> list[str]:
        op = constraint.owner
        assert op
        if op.name == "irdl.is":
            return [str(op.attributes["expected"])]
        if op.name in ("irdl.base", "irdl.parametric") and self._kind(op) in self._parameters:
            return self.spellings(self._kind(op), op.operands, depth) if depth < 3 else []
        texts = [text for each in op.operands for text in self._values(each, depth)] or _ANYTHING
        items = {text: _unwrapped(parse_attribute(text)) for text in texts}
        return [text for text, item in items.items() if self._holds(constraint, item) is not False]
