"""A meaning for an xDSL op class, from a plain function."""

import inspect
from collections.abc import Callable
from typing import Any

from xdsl.irdl import IRDLOperation, OptionalDef, VariadicDef

from foldcheck.dialects import Context, Kind, Op, attribute, operand, operands, results
from foldcheck.ir import Attribute, IntegerAttr
from foldcheck.semantics.fields import optional_operand

Meaning = Callable[..., Any]
"""Takes the context, a value for each operand, and by keyword the attributes that it names.

An integer attribute comes as a signed `int`. The keyword `width` gives the first result's width,
and `op` the operation, with its `operands` and `results`.
"""


def _plain(value: Attribute) -> object:
    return value.value if isinstance(value, IntegerAttr) else value


def _operand_like(field: object) -> object:
    if isinstance(field, OptionalDef):
        return optional_operand()
    return operands() if isinstance(field, VariadicDef) else operand()


def declaration(cls: type[IRDLOperation], meaning: Meaning) -> type[Op]:
    """An op class of foldcheck's, outside the registry."""
    definition = cls.get_irdl_definition()
    named = {*definition.attributes, *definition.properties}
    parameters = inspect.signature(meaning).parameters.values()
    keywords = [each.name for each in parameters if each.kind is each.KEYWORD_ONLY]

    def run(self: Op, ctx: Context, *values: Any) -> Any:
        given = {key: getattr(self, f"attribute_{key}") for key in keywords if key in named}
        if "width" in keywords and "width" not in named:
            given["width"] = ctx.width(self.operation.results[0])
        if "op" in keywords and "op" not in named:
            given["op"] = self.operation
        return meaning(ctx, *values, **given)

    members: dict[str, Any] = {"name": cls.name, "generated": False, "meaning": run}
    for name, field in definition.operands:
        members[f"operand_{name}"] = _operand_like(field)
    for key in named.intersection(keywords):
        members[f"attribute_{key}"] = attribute(Kind(_plain), name=key, default=None)
    return type(cls.__name__, (Op,), {**members, "outputs": results()})
