"""Kinds of attribute: how each is read for a meaning, and which values a generator tries."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import combinations
from typing import Generic, TypeVar

from foldcheck.ir import (
    I64,
    UNIT,
    Attribute,
    IntegerAttr,
    IntegerType,
    OpaqueAttr,
    integer_attr,
    integers_of,
)

_T = TypeVar("_T")
_A = TypeVar("_A", bound=Attribute)


class Kind(Generic[_T]):
    """`read` gives `None` for a value that it does not know, which makes the op unsupported.

    `options` are the values to generate, simplest first. With none, the op's `generate` draws it.
    """

    def __init__(
        self, read: Callable[[Attribute], _T | None], options: Sequence[Attribute] = ()
    ) -> None:
        self.read = read
        self.options = options


def flags(mnemonic: str, *names: str) -> Kind[frozenset[str]]:
    """A set of flags, such as `#arith.overflow<nsw, nuw>`."""

    @lru_cache(maxsize=256)
    def read(attribute: Attribute) -> frozenset[str] | None:
        if not isinstance(attribute, OpaqueAttr) or not attribute.text.startswith(f"#{mnemonic}<"):
            return None
        given = frozenset(attribute.body.replace(",", " ").split()) - {"none"}
        return given if given <= set(names) else None

    subsets = [some for n in range(len(names)) for some in combinations(names, n + 1)]
    return Kind(read, [OpaqueAttr(f"#{mnemonic}<{', '.join(some)}>") for some in subsets])


def enum(cases: dict[Attribute, _T]) -> Kind[_T]:
    """One of these attributes, read as the value beside it."""
    return Kind(cases.get, list(cases))


def numbered(*names: str, type: IntegerType = I64) -> Kind[str]:
    """An enum that is stored as its case's number."""
    return enum({integer_attr(number, type): name for number, name in enumerate(names)})


def spelled(template: str, *names: str) -> Kind[str]:
    """An enum that is stored by name: `spelled("#vector.kind<{}>", "add", "mul")`."""
    return enum({OpaqueAttr(template.format(name)): name for name in names})


def integer(*options: int, type: IntegerType = I64) -> Kind[int]:
    """Any integer. `options` are the ones to generate."""
    return Kind(
        lambda attribute: attribute.value if isinstance(attribute, IntegerAttr) else None,
        [integer_attr(option, type) for option in options],
    )


def instance_of(cls: type[_A]) -> Kind[_A]:
    return Kind(lambda attribute: attribute if isinstance(attribute, cls) else None)


Unit: Kind[bool] = enum({UNIT: True})
Integers: Kind[tuple[int, ...]] = Kind(integers_of)
AnyAttribute: Kind[Attribute] = instance_of(Attribute)
