"""What the modules around a function say of it, such as its data layout.

A function carries their attributes in one of its own. So they stay with it when it is folded alone,
shrunk or saved, and a change to them is a change to the function. Text has real modules instead.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from foldcheck.errors import Unsupported
from foldcheck.ir.attributes import ArrayAttr, DictAttr, StringAttr
from foldcheck.ir.operations import Block, Operation
from foldcheck.ir.syntax import split_list
from foldcheck.ir.types import INDEX

MODULES = "foldcheck.modules"
_OP = "foldcheck.op"
"""The name of a module's op, unless that is `builtin.module`."""
_SAY_NOTHING = ("sym_name", "sym_visibility", "transform.with_named_sequence")
_SPEC = "#dlti.dl_spec<"
_LLVM_LAYOUT = "llvm.data_layout"
_ORDER_KEYS = ('"dlti.endianness"', '#dlti.dl_entry<"dlti.endianness"')
_ORDER_ENTRY = re.compile(
    r'\s*(?:#dlti\.dl_entry<)?"dlti\.endianness"\s*[,=]\s*"(big|little)">?\s*'
)
_INDEX_ENTRY = re.compile(r"\s*(?:#dlti\.dl_entry<index,|index\s*=)\s*(\d*)")


def members_of(module: Operation) -> list[Operation]:
    return [op for region in module.regions for block in region for op in block.operations]


def is_scope(op: Operation) -> bool:
    """Whether it has symbols or a data layout of its own."""
    has_layout = any(str(value).startswith(_SPEC) for value in op.attributes.values())
    has_symbols = any("sym_name" in member.attributes for member in members_of(op))
    return has_symbols or has_layout or _LLVM_LAYOUT in op.attributes


def stated_by(modules: Sequence[Operation]) -> tuple[DictAttr, ...]:
    rows = []
    for module in modules:
        row = {key: value for key, value in module.attributes.items() if key not in _SAY_NOTHING}
        if module.name != "builtin.module":
            row[_OP] = StringAttr(module.name)
        rows += [DictAttr(tuple(sorted(row.items(), key=str)))] if row else []
    return tuple(rows)


def note_modules(functions: Iterable[Operation], modules: Sequence[Operation]) -> None:
    """A function that has been taken out of its modules keeps what they said."""
    if stated := stated_by(modules):
        for function in functions:
            function.attributes = {MODULES: ArrayAttr(stated), **function.attributes}


def without_notes(top: Operation) -> Operation:
    if all(MODULES not in op.attributes for op in (top, *top.walk())):
        return top
    top = top.clone()
    for op in (top, *top.walk()):
        op.attributes = {key: value for key, value in op.attributes.items() if key != MODULES}
    return top


def modules_around(function: Operation) -> list[Operation]:
    """The modules that it has noted, still empty, the outermost first."""
    around, modules = function.attributes.get(MODULES), []
    for module in around.items if isinstance(around, ArrayAttr) else ():
        attributes = dict(module.entries) if isinstance(module, DictAttr) else {}
        name = "builtin.module"
        if isinstance(stated := attributes.pop(_OP, None), StringAttr):
            name, attributes["sym_name"] = stated.value, StringAttr("module")
        modules.append(Operation(name, attributes=attributes))
    return modules


def in_modules(function: Operation, symbols: Iterable[Operation]) -> list[Operation]:
    """The function and its symbols as plain MLIR, inside the modules that it has noted."""
    modules = modules_around(function)
    ops = [without_notes(function) if modules else function, *map(without_notes, symbols)]
    for module in reversed(modules):
        module.regions, ops = [[Block((), ops)]], [module]
    return ops


def _layouts(function: Operation) -> Iterator[list[list[str]]]:
    """The entries of each layout of each module, the innermost first."""
    for module in reversed(modules_around(function)):
        layouts = []
        for key, attribute in module.attributes.items():
            if (text := str(attribute)).startswith(_SPEC):
                layouts.append(list(split_list(text.removeprefix(_SPEC).removesuffix(">"))))
            elif key == _LLVM_LAYOUT:
                layouts.append(text.strip('"').split("-"))
        yield layouts


def _order_of_bytes(entry: str) -> str | None:
    stated = _ORDER_ENTRY.fullmatch(entry)
    return stated[1] if stated else {"e": "little", "E": "big"}.get(entry)


def require_a_clear_layout(function: Operation) -> None:
    """Refuses data layouts that a compiler might read otherwise than the functions below do."""
    if not (modules := modules_around(function)):
        return
    for module in modules:
        keys = [key for key, x in module.attributes.items() if str(x).startswith(_SPEC)]
        if len(keys) > 1:
            raise Unsupported(f"{module.name} states two data layouts")
        if not str(module.attributes.get(_LLVM_LAYOUT, '"')).endswith('"'):
            raise Unsupported(f"{_LLVM_LAYOUT} is no plain string")
        # Only `builtin.module` finds its layout under any name.
        is_usual = (module.name, keys) == ("gpu.module", ["dlti.dl_spec"])
        if keys and module.name != "builtin.module" and not is_usual:
            raise Unsupported(f"{module.name} may not take {keys[0]} for its data layout")
    entries = [x for layouts in _layouts(function) for each in layouts for x in each]
    for entry in entries:
        if (stated := _INDEX_ENTRY.match(entry)) and not stated[1]:
            raise Unsupported(f"the data layout has {entry.strip()}, which is no plain width")
        if entry.strip().startswith(_ORDER_KEYS) and not _order_of_bytes(entry):
            raise Unsupported(f"the data layout has {entry.strip()}, which is no order of bytes")
    orders = set(map(_order_of_bytes, entries))
    llvm = [str(x.attributes[_LLVM_LAYOUT]) for x in modules if _LLVM_LAYOUT in x.attributes]
    if "big" in orders and not all({"e", "E"} & {*x.strip('"').split("-")} for x in llvm):
        raise Unsupported("one data layout is big-endian, and one of LLVM's does not say")


def is_big_endian(function: Operation) -> bool:
    """By the innermost module that says. In LLVM's words, a later entry overrules an earlier."""
    for layouts in _layouts(function):
        stated = [[*filter(None, map(_order_of_bytes, entries))] for entries in layouts]
        if len(orders := {each[-1] for each in stated if each}) > 1:
            raise Unsupported("the data layouts of a module state two orders of bytes")
        if orders:
            return orders.pop() == "big"
    return False


def is_in_plain_modules(function: Operation) -> bool:
    return all(module.name == "builtin.module" for module in modules_around(function))


def stated_index_width(function: Operation) -> int | None:
    """That of the innermost data layout that states one."""
    for layouts in _layouts(function) if MODULES in function.attributes else ():
        for stated in filter(None, [_INDEX_ENTRY.match(x) for each in layouts for x in each]):
            return int(stated[1]) if stated[1] else None
    return None


def index_width(function: Operation) -> int:
    return INDEX.width if (stated := stated_index_width(function)) is None else stated
