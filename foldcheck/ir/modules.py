"""What the modules around a function say of it, such as its data layout.

A function carries their attributes in one of its own. So they stay with it when it is folded alone,
shrunk or saved, and a change to them is a change to the function.
"""

import re
from collections.abc import Sequence

from foldcheck.ir.attributes import ArrayAttr, DictAttr
from foldcheck.ir.operations import Operation
from foldcheck.ir.types import INDEX

MODULES = "foldcheck.modules"
_NAMING = ("sym_name", "sym_visibility")
_INDEX_ENTRY = re.compile(r"(?:dl_entry<index,|[<,]\s*index\s*=)\s*(\d+)")


def note_modules(function: Operation, modules: Sequence[Operation]) -> None:
    rows = [
        sorted(((k, v) for k, v in module.attributes.items() if k not in _NAMING), key=str)
        for module in modules
    ]
    if stated := tuple([DictAttr(tuple(row)) for row in rows if row]):
        function.attributes = {**function.attributes, MODULES: ArrayAttr(stated)}


def index_width(function: Operation) -> int:
    """That of the innermost data layout that states one."""
    around = function.attributes.get(MODULES)
    modules = around.items if isinstance(around, ArrayAttr) else ()
    layouts = [dict(module.entries) for module in modules if isinstance(module, DictAttr)]
    for attributes in (function.attributes, *reversed(layouts)):
        if (spec := attributes.get("dlti.dl_spec")) and (stated := _INDEX_ENTRY.search(str(spec))):
            return int(stated[1])
    return INDEX.width
