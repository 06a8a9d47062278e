"""Evaluates the C++ in which constraints are written, as far as it only asks about a type.

The expressions are respelt for Python's parser and walked here. None of their text is ever run.
"""

import ast
import operator
import re
import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

from foldcheck import ir
from foldcheck.downstream.definitions.model import Item, Test

Classes = Mapping[str, frozenset[str]]
"""For a dialect's C++ class or interface, the types or attributes that have it, as `!d.name`."""
_Scope = dict[str, Any]
_Compiled = Callable[[_Scope], Any]

OTHERS = "?"
"""Among the kinds of an interface, which anything may implement."""
UNKNOWN = "unknown"
_CLASS_TEST = re.compile(r"\b(isa|cast|dyn_cast|hasTrait)(?:_\w+)?\s*<([\w:,\s]+)>\s*\(")
_RESPELT = [
    (re.compile(pattern), new)
    for pattern, new in [
        (r"\[[&=]?\]\s*\([^()]*?(\w+)\)\s*(?:->\s*\w+\s*)?\{\s*return\b", r"(lambda \1:"),
        (r";\s*\}", ")"),
        (r"(?:::)?(?:\w+::)+|\$", ""),
        (r"\b(?:ArrayRef|SmallVector)<\w+>", ""),
        (r"(?<=\d)[uUlL]+\b", ""),
        (r"!(?!=)", " not "),
        (r"&&", " and "),
        (r"\|\|", " or "),
        (r"\{", "["),
        (r"\}", "]"),
    ]
]
_OWN = re.compile(r"([!#]\w+)[.<]([\w.]+)")


def class_name(cpp: str) -> str:
    return re.sub(r"^(?:::)?(?:mlir::)?", "", cpp.strip())


def kind_of(item: Item) -> str | None:
    """`!dialect.name` or `#dialect.name`, for a type or attribute that is not builtin."""
    match = _OWN.match(item.text) if isinstance(item, ir.Type | ir.OpaqueAttr) else None
    return match and f"{match[1]}.{match[2]}"


@cache
def _parsed(cpp: str) -> ast.expr | None:
    def quoted(match: re.Match[str]) -> str:
        names = [class_name(name).replace("::", ".") for name in match[2].split(",")]
        return f"{match[1]}({','.join(names)!r}, "

    text = _CLASS_TEST.sub(quoted, " ".join(cpp.split()))
    for pattern, new in _RESPELT:
        text = pattern.sub(new, text)
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(f"({text})", mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def readable(cpp: str) -> str:
    """`cpp`, or a placeholder that leaves the expression around it readable."""
    return f"({cpp})" if _parsed(cpp) else UNKNOWN


def test_of(cpp: str, classes: Classes) -> Test:
    """The constraint on `$_self`."""
    holds = condition_of(cpp, classes)
    return lambda item: holds({"_self": item})


def condition_of(cpp: str, classes: Classes) -> Callable[[_Scope], bool | None]:
    """A constraint on several things, which are given by name."""
    compiled = _compile(_parsed(cpp), classes)
    return lambda scope: _truth(compiled(scope))


def _truth(value: Any) -> bool | None:
    return None if value is None else bool(value)


def all_hold(answers: Iterable[Any]) -> bool | None:
    whole: bool | None = True
    for answer in answers:
        if answer is None:
            whole = None
        elif not answer:
            return False
    return whole


def any_holds(answers: Iterable[Any]) -> bool | None:
    return _negated(all_hold(map(_negated, answers)))


def _negated(answer: Any) -> bool | None:
    return None if answer is None else not answer


def _compile(node: ast.expr | None, classes: Classes) -> _Compiled:
    def applied(function: Callable[..., Any], *nodes: ast.expr) -> _Compiled:
        parts = [_compile(each, classes) for each in nodes]

        def value(scope: _Scope) -> Any:
            arguments = [part(scope) for part in parts]
            try:
                return None if None in arguments else function(*arguments)
            except (AttributeError, TypeError, IndexError, ZeroDivisionError):
                return None

        return value

    match node:
        case ast.Constant(value=constant):
            return lambda scope: constant
        case ast.Name(id=name):
            return lambda scope: scope.get(name, {"true": True, "false": False}.get(name))
        case ast.List(elts=items):
            return applied(lambda *values: values, *items)
        case ast.BoolOp(op=joint, values=values):
            parts = [_compile(each, classes) for each in values]
            join = all_hold if isinstance(joint, ast.And) else any_holds
            return lambda scope: join(part(scope) for part in parts)
        case ast.UnaryOp(op=sign, operand=inner) if type(sign) in _OPERATORS:
            return applied(_OPERATORS[type(sign)], inner)
        case (
            ast.Compare(left=left, ops=[relation], comparators=[right])
            | ast.BinOp(left=left, op=relation, right=right)
        ) if type(relation) in _OPERATORS:
            return applied(_OPERATORS[type(relation)], left, right)
        case ast.Subscript(value=whole, slice=place):
            return applied(operator.getitem, whole, place)
        case ast.Lambda(args=ast.arguments(args=[ast.arg(arg=name)]), body=body):
            inside = _compile(body, classes)
            return lambda scope: lambda value: inside(scope | {name: value})
        case ast.Call(func=ast.Lambda() as function, args=[argument]):
            return applied(operator.call, function, argument)
        case ast.Call(func=ast.Attribute(value=subject, attr=name), args=arguments):
            return _compile(
                ast.Call(ast.Name(name), _with_subject(subject, arguments), []), classes
            )
        case ast.Call(func=ast.Name(id="isa" | "hasTrait"), args=[ast.Constant(str(names)), item]):
            tests = [is_a(name.replace(".", "::"), classes) for name in names.split(",")]
            return applied(lambda value: any_holds(test(value) for test in tests), item)
        case ast.Call(func=ast.Name(id="cast" | "dyn_cast"), args=[_, item]):
            return _compile(item, classes)
        case ast.Call(func=ast.Name(id=name), args=arguments) if name in _FUNCTIONS:
            return applied(_FUNCTIONS[name], *arguments)
    return lambda scope: None


def _with_subject(subject: ast.expr, arguments: list[ast.expr]) -> list[ast.expr]:
    """A method's arguments as a function's. A class's name stays first, as in `isa<T>(x)`."""
    match arguments:
        case [ast.Constant(str())]:
            return [*arguments, subject]
    return [subject, *arguments]


def is_a(name: str, classes: Classes) -> Test:
    if name in _CLASSES:
        return _CLASSES[name]
    own = classes.get(name) or classes.get(name.rpartition("::")[2])
    is_interface = OTHERS in own if own else "::" not in name or name.endswith("Interface")

    def test(item: Item) -> bool | None:
        kind = kind_of(item)
        if own and kind in own:
            return True
        return None if is_interface or (kind and not own) else False

    return test


def _of(*kinds: type) -> Test:
    return lambda item: isinstance(item, kinds)


def _container(*keywords: str, kinds: tuple[type, ...] = (ir.ShapedType, ir.UnrankedType)) -> Test:
    return lambda item: isinstance(item, kinds) and getattr(item, "keyword", "") in keywords


def _integer(sign: str | None) -> Callable[..., bool]:
    return lambda type, width=None: (
        isinstance(type, ir.IntegerType)
        and type is not ir.INDEX
        and sign in (None, type.sign)
        and width in (None, type.width)
    )


def _named(text: str) -> Test:
    return lambda item: str(item) == text


def _is_typed(item: Item) -> bool:
    return hasattr(item, "type") or (isinstance(item, ir.OpaqueAttr) and " : " in item.text)


def _dense(test: Test) -> Test:
    return lambda item: isinstance(item, ir.DenseAttr) and test(item.type.element)


def _array(width: int) -> Test:
    return lambda item: isinstance(item, ir.IntArrayAttr) and item.element.width == width


def _items(array: Any) -> Any:
    return getattr(array, "items", getattr(array, "values", array))


def _float_class(name: str) -> str:
    special = {"bf16": "BFloat16", "tf32": "FloatTF32"}
    return f"{special.get(name, f'Float{name[1:]}')}Type"


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Not: operator.not_,
    ast.USub: operator.neg,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Mod: operator.mod,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
}
_CLASSES: dict[str, Test] = {
    "Type": _of(ir.Type),
    "IntegerType": _integer(None),
    "IndexType": _named("index"),
    "NoneType": _named("none"),
    "FloatType": _of(ir.FloatType),
    **{_float_class(name): _named(name) for name in ir.FLOAT_FORMATS},
    "ComplexType": _of(ir.ComplexType),
    "FunctionType": _of(ir.FunctionType),
    "TupleType": lambda item: str(item).startswith("tuple<"),
    "ShapedType": _container("vector", "tensor", "memref"),
    "OpTrait::ValueSemantics": _container("vector", "tensor"),
    "ValueSemantics": _container("vector", "tensor"),
    "VectorType": _of(ir.VectorType),
    "TensorType": _container("tensor"),
    "RankedTensorType": _of(ir.TensorType),
    "UnrankedTensorType": _container("tensor", kinds=(ir.UnrankedType,)),
    "BaseMemRefType": _container("memref"),
    "MemRefType": _of(ir.MemRefType),
    "UnrankedMemRefType": _container("memref", kinds=(ir.UnrankedType,)),
    "Attribute": _of(ir.Attribute),
    "TypedAttr": _is_typed,
    "IntegerAttr": _of(ir.IntegerAttr),
    "BoolAttr": lambda item: isinstance(item, ir.IntegerAttr) and item.type is ir.I1,
    "FloatAttr": _of(ir.FloatAttr),
    "StringAttr": _of(ir.StringAttr),
    "UnitAttr": _named("unit"),
    "TypeAttr": _of(ir.TypeAttr),
    "ArrayAttr": _of(ir.ArrayAttr),
    "DictionaryAttr": _of(ir.DictAttr),
    "AffineMapAttr": _of(ir.AffineMap),
    "IntegerSetAttr": _of(ir.AffineSet),
    "SymbolRefAttr": _of(ir.SymbolAttr),
    "FlatSymbolRefAttr": _of(ir.SymbolAttr),
    "ElementsAttr": _of(ir.DenseAttr),
    "DenseElementsAttr": _of(ir.DenseAttr),
    "DenseIntElementsAttr": _dense(_of(ir.IntegerType)),
    "DenseFPElementsAttr": _dense(_of(ir.FloatType)),
    "DenseArrayAttr": _of(ir.IntArrayAttr),
    "DenseBoolArrayAttr": _array(1),
    **{f"DenseI{width}ArrayAttr": _array(width) for width in (8, 16, 32, 64)},
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "isInteger": _integer(None),
    "isSignlessInteger": _integer(""),
    "isSignedInteger": _integer("s"),
    "isUnsignedInteger": _integer("u"),
    "isIndex": _named("index"),
    "isIntOrIndex": _of(ir.IntegerType),
    "isSignlessIntOrIndex": lambda type: isinstance(type, ir.IntegerType) and not type.sign,
    "isIntOrIndexOrFloat": _of(ir.IntegerType, ir.FloatType),
    **{f"is{name.upper()}": _named(name) for name in ir.FLOAT_FORMATS},
    "getIntOrFloatBitWidth": lambda type: type.width,
    "getWidth": lambda type: type.width,
    "getElementType": lambda type: type.part if isinstance(type, ir.ComplexType) else _inner(type),
    "getElementTypeOrSelf": lambda type: type.element,
    "hasRank": _of(ir.ShapedType),
    "getRank": lambda type: type.rank,
    "getShape": lambda type: tuple([ir.DYNAMIC if n is None else n for n in type.shape]),
    "getDimSize": lambda type, place: type.shape[place],
    "getNumElements": ir.lane_count,
    "hasStaticShape": lambda type: isinstance(type, ir.ShapedType) and None not in type.shape,
    "isScalable": lambda type: any(type.scalable),
    "allDimsScalable": lambda type: all(type.scalable),
    "getType": lambda attribute: attribute.type,
    "getValue": lambda attribute: attribute.value,
    "getInt": lambda attribute: attribute.value,
    "getSExtValue": int,
    "getZExtValue": int,
    "isNegative": lambda number: number < 0,
    "isStrictlyPositive": lambda number: number > 0,
    "isPowerOf2": lambda number: number > 0 and number.bit_count() == 1,
    "hasOneUse": lambda value: value.has_one_use(),
    "use_empty": lambda value: value.use_empty(),
    "size": lambda array: len(_items(array)),
    "asArrayRef": _items,
    "is_contained": operator.contains,
    "all_of": lambda array, test: all_hold(map(test, _items(array))),
    "any_of": lambda array, test: any_holds(map(test, _items(array))),
}


def _inner(type: ir.Type) -> ir.Type | None:
    return None if type.element is type else type.element
