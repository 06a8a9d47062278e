"""The kinds by which reductions and products combine lanes."""

from foldcheck.dialects import Builder
from foldcheck.dialects.vector.combining import KINDS, suits
from foldcheck.ir import Attribute, OpaqueAttr, Type
from foldcheck.strategies.type_sets import since


def draw_kind(builder: Builder, element: Type) -> dict[str, Attribute]:
    kinds = [kind for kind in KINDS if suits(kind, element)]
    kinds = [kind for kind in kinds if "numf" not in kind or since(builder, 19)]
    kind = builder.draw.pick(kinds) if builder.draw.chance(0.65) else "add"
    return {"kind": OpaqueAttr(f"#vector.kind<{kind}>")}
