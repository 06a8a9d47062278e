"""The types and attributes that are tried on an op."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import product

from foldcheck.downstream.definitions.model import Item
from foldcheck.downstream.definitions.predicates import kind_of
from foldcheck.engines.text_engine import TextEngine
from foldcheck.errors import ReadError
from foldcheck.findings.finding import placeholder
from foldcheck.ir import (
    Attribute,
    Program,
    Type,
    TypeAttr,
    parse_attribute,
    parse_type,
)

# Each list has the commonest first, and those are drawn most, so that ops fit one another.
_ELEMENTS = (
    "i8 f32 i32 i1 index i16 i64 f16 f64 bf16 i4 ui8 si8 ui32 si32 f8E5M2 f8E4M3FN f8E8M0FNU"
)
_SCALARS = "ui16 si16 ui64 si64 i128 complex<f32> tuple<i8> none f4E2M1FN f6E2M3FN"
_CONTAINERS = {
    "vector": "2x 4x 1x 8x 16x 32x 2x2x [4]x 4x2x [16]x [4]x[4]x",
    "tensor": "2x 1x 2x2x . ?x 4x 1x2x2x 1x2x2x1x 1x1x2x2x1x *x",
    "memref": "2x 2x2x ?x . 4x *x",
}
_AROUND_OWN_TYPES = ("vector<2x{}>", "tensor<2x{}>", "memref<2x{}>", "tensor<{}>")
_AROUND_OWN_ATTRIBUTES = ("memref<2xf32, {}>", "memref<2x2xi8, {}>", "tensor<2xf32, {}>")
_NUMBERS = (0, 1, 2, -1, 3, 4, 8, 7, 16, 32)
_INTEGER_TYPES = ("i64", "i32", "index", "i8", "i16", "ui32", "si32", "ui64", "si64", "ui8")
_LISTS = ("0", "1", "0, 1", "1, 0", "1, 1", "2", "2, 2", "0, 0, 0, 0", "1, 1, 1", "0, 1, 2", "")
_LIST_FORMS = ("array<i64: {}>", "array<i32: {}>", "[{}]")
_OTHER_ATTRIBUTES = (
    *("unit", "true", "false", '"a"', '""', '["a"]', "{}"),
    *(f"{value} : {type}" for value in (1.0, 0.0, -0.5) for type in ("f32", "f64")),
    *("affine_map<(d0) -> (d0)>", "affine_map<(d0, d1) -> (d1, d0)>", "[affine_map<(d0) -> (d0)>]"),
)
_MAX_OWN = 400
_MAX_OF_A_KIND = 8
_PROBE = "probe"


@cache
def builtin_types() -> tuple[Type, ...]:
    elements = _ELEMENTS.split()
    texts = [*elements, *_SCALARS.split()]
    for keyword, shapes in _CONTAINERS.items():
        texts += _by_rank_sum(f"{keyword}<{{}}{{}}>", shapes.replace(".", "").split(" "), elements)
    return (*map(parse_type, texts),)


def _by_rank_sum(form: str, shapes: Sequence[str], elements: Sequence[str]) -> list[str]:
    pairs = sorted(product(range(len(shapes)), range(len(elements))), key=sum)
    return [form.format(shapes[shape], elements[element]) for shape, element in pairs]


def types_with(numbers: Iterable[int]) -> list[Type]:
    """For a constraint that mentions these numbers, which may be widths or lengths."""
    sizes = [number for number in numbers if 2 < number <= 1024]
    texts = [f"vector<{size}x{element}>" for size in sizes for element in _ELEMENTS.split()]
    return [*map(parse_type, [*(f"i{size}" for size in sizes), *texts])]


def attributes_with(numbers: Sequence[int]) -> list[Attribute]:
    """For a constraint that mentions these numbers, which may be values or lengths."""
    pairs = product(numbers, _INTEGER_TYPES)
    texts = [f"{number} : {type}" for number, type in pairs if number >= 0 or type[0] != "u"]
    lists = [", ".join(entry * length) for length in numbers if 0 < length <= 8 for entry in "01"]
    return parsed([*texts, *(form.format(some) for some in lists for form in _LIST_FORMS)])


@cache
def builtin_attributes() -> tuple[Attribute, ...]:
    texts = [*_OTHER_ATTRIBUTES]
    for numbers in _LISTS:
        texts += [f"array<{type}{': ' * bool(numbers)}{numbers}>" for type in ("i64", "i32")]
        narrow = ", ".join(f"{number} : i32" for number in numbers.split(", ") if number)
        texts += [f"[{numbers}]", f"[{narrow}]"]
        count = len(numbers.split(","))
        types = ("index", "i64", "i32") if numbers else ()
        texts += [f"dense<[{numbers}]> : tensor<{count}x{type}>" for type in types]
    held = [TypeAttr(type) for type in builtin_types()[:40]]
    return (*attributes_with(_NUMBERS), *parsed(texts), *held)


def parsed(texts: Iterable[str]) -> list[Attribute]:
    found = []
    for text in texts:
        with suppress(ReadError):
            found.append(parse_attribute(text))
    return found


def accepted(texts: Iterable[str], engine: TextEngine) -> dict[str, Item]:
    """Those that the engine reads, each as it prints it."""
    probes = {}
    for text in dict.fromkeys(texts):
        for attribute in parsed([text]):
            function = placeholder("f").function
            function.attributes = {**function.attributes, _PROBE: attribute}
            probes[text] = Program(function)
    found: dict[str, Item] = {}
    for text, answer in zip(probes, engine.fold_with([*probes.values()], ()), strict=True):
        if isinstance(answer, Program) and (read := answer.function.attributes.get(_PROBE)):
            found[text] = read.value if isinstance(read, TypeAttr) else read
    return found


def own_items(spellings: Sequence[str], engine: TextEngine) -> list[Item]:
    """A few of each of a dialect's types and attributes, and containers of the types."""
    counts: Counter[str] = Counter()
    items = []
    for item in dict.fromkeys(accepted(spellings[: 4 * _MAX_OWN], engine).values()):
        kind = kind_of(item) or str(item).partition("<")[0]
        counts[kind] += 1
        if counts[kind] <= _MAX_OF_A_KIND:
            items.append(item)
    types = [item for item in items if isinstance(item, Type) and kind_of(item)]
    around = [form.format(type) for type in types for form in _AROUND_OWN_TYPES]
    others = [item for item in items if isinstance(item, Attribute)]
    around += [form.format(other) for other in others for form in _AROUND_OWN_ATTRIBUTES]
    return [*items, *accepted(around[:_MAX_OWN], engine).values()]
