"""`linalg.elementwise`, and the named ops that apply one function to each lane."""

from typing import NamedTuple

from foldcheck.dialects import AnyAttribute, attribute
from foldcheck.dialects.linalg.moves import Cast
from foldcheck.dialects.linalg.structured import IndexingMaps, Maps, Structured, declare


class Function(NamedTuple):
    """The op in the body, for each kind of element that the function takes."""

    arity: int
    on_floats: str
    on_integers: str = ""


FUNCTIONS = {
    "mul": Function(2, "arith.mulf", "arith.muli"),
    "add": Function(2, "arith.addf", "arith.addi"),
    "sub": Function(2, "arith.subf", "arith.subi"),
    "div": Function(2, "arith.divf", "arith.divsi"),
    "max": Function(2, "arith.maximumf", "arith.maxsi"),
    "min": Function(2, "arith.minimumf", "arith.minsi"),
    "negf": Function(1, "arith.negf"),
    "abs": Function(1, "math.absf"),
    "ceil": Function(1, "math.ceil"),
    "floor": Function(1, "math.floor"),
}
_OTHER_BODIES = {
    "mulf": ("mul", "andi"),
    "addf": ("add", "ori"),
    "subf": ("sub",),
    "divf": ("div",),
}
_OTHER_FUNCTIONS = {
    **{name: rf"{name}\(0\)" for name in ("exp", "log", "round", "sqrt", "rsqrt", "tanh", "erf")},
    "reciprocal": r"divf\(constant\(\),0\)",
    "square": r"mulf\(0,0\)",
    "div_unsigned": r"divui\(0,1\)",
    "powf": r"powf\(0,1\)",
    "select": r"select\(0,1,2\)",
}
_UNSIGNED = {"max_unsigned": r"max(ui|imumf)\(0,1\)", "min_unsigned": r"min(ui|imumf)\(0,1\)"}
_UNNAMED = {
    name: rf"{name}\(0\)"
    for name in "sin cos tan acos acosh asin asinh atan atanh log10 log1p log2".split()  # noqa: SIM905
}


def _implied_body(kind: str) -> str:
    """Complex numbers and `i1` have ops of their own."""
    if (function := FUNCTIONS.get(kind.removesuffix("_signed"))) is None:
        return (_OTHER_FUNCTIONS | _UNSIGNED | _UNNAMED).get(kind, "")
    names = [name.partition(".")[2] for name in function[1:] if isinstance(name, str) and name]
    others = _OTHER_BODIES.get(names[0], ())
    return rf"({'|'.join([*names, *others])})\({'0,1' if function.arity == 2 else '0'}\)"


class Named(Structured):
    def implied_body(self) -> str:
        return _implied_body(self.name.removeprefix("linalg."))


declare(Named, [*FUNCTIONS, *_OTHER_FUNCTIONS])


class Elemwise(Structured):
    """The forerunners of `linalg.elementwise`, up to MLIR 20."""

    fun = attribute(AnyAttribute, default=None)
    cast = attribute(Cast, default=None)

    def implied_body(self) -> str:
        default = "exp" if self.name.endswith("unary") else "add"
        return _implied_body(getattr(self.fun, "body", default))


declare(Elemwise, ["elemwise_unary", "elemwise_binary"])


class Elementwise(Structured, name="linalg.elementwise"):
    kind = attribute(AnyAttribute)
    indexing_maps = attribute(IndexingMaps, default=None)

    def implied_body(self) -> str:
        return _implied_body(getattr(self.kind, "body", ""))

    def maps(self) -> Maps:
        return self.indexing_maps or super().maps()
