"""The structured ops whose body is the user's: `generic`, `map` and `reduce`."""

from foldcheck.dialects import AnyAttribute, Integers, Kind, attribute
from foldcheck.dialects.linalg.structured import IndexingMaps, Maps, Structured, projection
from foldcheck.ir import ArrayAttr, Attribute, OpaqueAttr

PARALLEL, REDUCTION = (
    OpaqueAttr(f"#linalg.iterator_type<{kind}>") for kind in ("parallel", "reduction")
)


def _read_reductions(attribute: Attribute) -> frozenset[int] | None:
    if not isinstance(attribute, ArrayAttr) or not {*attribute.items} <= {PARALLEL, REDUCTION}:
        return None
    return frozenset(axis for axis, kind in enumerate(attribute.items) if kind == REDUCTION)


class Generic(Structured, name="linalg.generic"):
    body_is_implied = False
    indexing_maps = attribute(IndexingMaps)
    reduced = attribute(Kind(_read_reductions), name="iterator_types")
    doc = attribute(AnyAttribute, default=None)
    library_call = attribute(AnyAttribute, default=None)

    def maps(self) -> Maps:
        return self.indexing_maps

    def reductions(self, maps: Maps) -> frozenset[int]:
        return self.reduced


class Map(Structured, name="linalg.map"):
    body_is_implied = False


class Reduce(Structured, name="linalg.reduce"):
    body_is_implied = False
    dimensions = attribute(Integers)

    @property
    def input_count(self) -> int:
        return len(self.values) // 2

    def maps(self) -> Maps:
        rank = len(self.shapes[0])
        kept = [axis for axis in range(rank) if axis not in self.dimensions]
        return [
            projection(rank, axes) for axes in (range(rank), kept) for _ in range(self.input_count)
        ]
