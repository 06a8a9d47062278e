"""Text between foldcheck and xDSL, past the places where xDSL's reader or printer loses bits."""

from functools import lru_cache
from io import StringIO

from xdsl import ir
from xdsl.dialects import builtin
from xdsl.parser import Parser
from xdsl.printer import Printer

from foldcheck.engines.xdsl.dialects import context
from foldcheck.ir import (
    Attribute,
    DenseAttr,
    FloatAttr,
    FloatType,
    OpaqueAttr,
    Operation,
    lane_count,
    parse_attribute,
)

_MAX_HEX_LANES = 4096


class _ExactPrinter(Printer):
    """xDSL prints `[0.0, -0.0]` as a splat, and some floats in a form that MLIR does not read."""

    def print_attribute(self, attribute: ir.Attribute) -> None:
        is_dense = isinstance(attribute, builtin.DenseIntOrFPElementsAttr)
        if is_dense and isinstance(attribute.get_element_type(), builtin.AnyFloat):  # type: ignore[attr-defined]
            self.print_string(f'dense<"0x{attribute.data.data.hex()}"> : ')  # type: ignore[attr-defined]
            attribute = attribute.get_type()  # type: ignore[attr-defined]
        if isinstance(attribute, builtin.MemRefType) and str(attribute).endswith(" : i64>"):
            # MLIR leaves out the type of a memory space, and types are compared by their text.
            self.print_string(str(attribute).removesuffix(" : i64>") + ">")
        else:
            super().print_attribute(attribute)

    def print_float(self, value: float, type: builtin.AnyFloat) -> None:
        self.print_string(f"0x{type.pack((value,))[::-1].hex()}")


def generic_text(item: ir.Operation | ir.Attribute) -> str:
    text = StringIO()
    printer = _ExactPrinter(text, print_generic_format=True)
    if isinstance(item, ir.Operation):
        printer.print_op(item)
    else:
        printer.print_attribute(item)
    return text.getvalue().replace("overflow<nsw,nuw>", "overflow<nsw, nuw>")


def parse_module(text: str) -> builtin.ModuleOp:
    return Parser(context(), text).parse_module()


def parse_value(text: str) -> ir.Attribute:
    """An attribute or a type."""
    return Parser(context(), text).parse_attribute()


def for_xdsl(op: Operation) -> Operation:
    """`op`, or a copy with its shaped float constants in the one form that xDSL reads exactly."""
    if not any(_is_dense_float(a) for each in (op, *op.walk()) for a in each.attributes.values()):
        return op
    op = op.clone()
    for each in (op, *op.walk()):
        each.attributes = {key: _exact(value) for key, value in each.attributes.items()}
    return op


def _is_dense_float(attribute: Attribute) -> bool:
    return isinstance(attribute, DenseAttr) and isinstance(attribute.type.element, FloatType)


def exact_text(attribute: Attribute) -> str:
    return str(_exact(attribute))


def _exact(attribute: Attribute) -> Attribute:
    if not isinstance(attribute, DenseAttr) or not isinstance(attribute.type.element, FloatType):
        return attribute
    size, count = -(-attribute.type.element.width // 8), lane_count(attribute.type)
    repeats = count if attribute.is_splat and count <= _MAX_HEX_LANES else 1
    data = b"".join(n.to_bytes(size, "little") for n in attribute.elements if isinstance(n, int))
    return OpaqueAttr(f'dense<"0x{(data * repeats).hex()}"> : {attribute.type}')


@lru_cache(maxsize=4096)
def is_held_exactly(attribute: Attribute) -> bool:
    """xDSL keeps a float as Python's, which changes some NaNs before any pass has run."""
    if not isinstance(attribute, FloatAttr) and not _is_dense_float(attribute):
        return True
    try:
        return parse_attribute(generic_text(parse_value(exact_text(attribute)))) == attribute
    except Exception:
        return False
