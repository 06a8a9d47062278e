"""What the body of a named op computes, as text to hold against the op's name.

MLIR folds a named op by its name, and lowers it by its body. Where they differ it has no meaning.
"""

from foldcheck.ir import Block, Value

_CONVERSIONS = frozenset(["extf", "truncf", "trunci", "index_cast"])
_SIGNED = frozenset(["extsi", "sitofp", "fptosi"])
_UNSIGNED = frozenset(["extui", "uitofp", "fptoui"])
_MAX_OPS = 40
FOREIGN = "?"
"""Stands for what no named op's body has: a value from outside, or a cast of the other sign."""


def formula(body: Block, *, unsigned: bool) -> str:
    """Such as `addi(2,muli(0,1))`: arguments are numbers, and conversions are left out."""
    texts: dict[Value, str] = {value: str(n) for n, value in enumerate(body.arguments)}
    own, other = (_UNSIGNED, _SIGNED) if unsigned else (_SIGNED, _UNSIGNED)
    text = FOREIGN
    for op in body.operations[:_MAX_OPS]:
        name = op.name.partition(".")[2]
        text = ",".join([texts.get(value, FOREIGN)[:200] for value in op.operands])
        if name in other:
            text = FOREIGN
        elif name != "yield" and name not in own and name not in _CONVERSIONS:
            text = f"{name}({text})"
        texts.update(dict.fromkeys(op.results, text))
    return text
