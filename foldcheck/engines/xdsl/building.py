"""xDSL's objects from foldcheck's, which takes a fifth of the time of xDSL's parser."""

from collections.abc import Sequence
from functools import lru_cache

from xdsl import ir
from xdsl.dialects.builtin import ModuleOp
from xdsl.irdl import IRDLOperation
from xdsl.utils.exceptions import ParseError

from foldcheck.engines.xdsl.dialects import context
from foldcheck.engines.xdsl.syntax import exact_text, parse_module, parse_value
from foldcheck.errors import ReadError
from foldcheck.ir import Attribute, Block, Operation, Type, Value, read_operations


def module_from(text: str) -> ModuleOp:
    """Custom syntax, and whatever else is out of the ordinary, goes to xDSL's parser."""
    try:
        operations = read_operations(text)
        if all(op.name == "func.func" for op in operations):
            return ModuleOp(_Builder().operations(operations))
    except (ReadError, ParseError, KeyError):
        pass
    return parse_module(text)


@lru_cache(maxsize=8192)
def _converted(item: Attribute | Type, _context: int) -> ir.Attribute:
    return parse_value(item.text if isinstance(item, Type) else exact_text(item))


class _Builder:
    """Raises `KeyError` for a value that is used before it is defined."""

    def __init__(self) -> None:
        self.context = context()
        self.values: dict[Value, ir.SSAValue] = {}
        self.blocks: dict[Block, ir.Block] = {}

    def converted(self, item: Attribute | Type) -> ir.Attribute:
        return _converted(item, id(self.context))

    def operations(self, operations: Sequence[Operation]) -> list[ir.Operation]:
        return [self.operation(op) for op in operations]

    def operation(self, op: Operation) -> ir.Operation:
        cls = self.context.get_op(op.name)
        own = cls.get_irdl_definition().properties if issubclass(cls, IRDLOperation) else {}
        given = {key: self.converted(value) for key, value in op.attributes.items()}
        made = cls.create(
            operands=[self.values[value] for value in op.operands],
            result_types=[self.converted(value.type) for value in op.results],
            properties={key: value for key, value in given.items() if key in own},
            attributes={key: value for key, value in given.items() if key not in own},
            successors=[self.blocks[block] for block in op.successors],
            regions=[self.region(region) for region in op.regions],
        )
        self.values.update(zip(op.results, made.results, strict=True))
        return made

    def region(self, region: Sequence[Block]) -> ir.Region:
        for block in region:
            made = ir.Block(arg_types=[self.converted(value.type) for value in block.arguments])
            self.values.update(zip(block.arguments, made.args, strict=True))
            self.blocks[block] = made
        for block in region:
            self.blocks[block].add_ops(self.operations(block.operations))
        return ir.Region([self.blocks[block] for block in region])
