"""Memref layouts for a release that has no `strided<...>`, and writes each as an affine map."""

from collections.abc import Callable
from functools import lru_cache

from foldcheck.errors import Unsupported
from foldcheck.ir import MemRefType, Type, memref_type
from foldcheck.semantics.memory.layouts import layout_of, layout_text, memory_space


def _respelling(old: str, spell: Callable[[MemRefType], str]) -> Callable[[Type], Type]:
    @lru_cache(maxsize=4096)
    def respell(type: Type) -> Type:
        if not isinstance(type, MemRefType) or not (layout_text(type) or "").startswith(old):
            return type
        try:
            return memref_type(type.shape, type.element, spell(type), *memory_space(type))
        except Unsupported:
            return type

    return respell


def _affine_text(type: MemRefType) -> str:
    layout = layout_of(type)
    symbols: list[str] = []

    def term(number: int | None) -> str:
        symbols.extend([f"s{len(symbols)}"] * (number is None))
        return symbols[-1] if number is None else str(number)

    terms = [term(layout.offset), *(f"d{n} * {term(s)}" for n, s in enumerate(layout.strides))]
    dimensions = ", ".join(f"d{n}" for n in range(type.rank))
    return f"affine_map<({dimensions})[{', '.join(symbols)}] -> ({' + '.join(terms)})>"


as_affine_map = _respelling("strided", _affine_text)
as_strided = _respelling("affine_map", lambda type: str(layout_of(type)))
