"""The named ops that reduce products or windows: matrix products, convolutions and pooling."""

from foldcheck.dialects import AnyAttribute, Builder, attribute
from foldcheck.dialects.affine.expressions import coordinates
from foldcheck.dialects.linalg.drawing import (
    Axes,
    Loops,
    anchor,
    converted,
    emit,
    followed,
    is_number,
)
from foldcheck.dialects.linalg.generics import drawn_axes, maps_attribute
from foldcheck.dialects.linalg.loops import plain_axes
from foldcheck.dialects.linalg.moves import Cast, drawn_cast
from foldcheck.dialects.linalg.structured import IndexingMaps, Maps, Structured, declare, projection
from foldcheck.dialects.tensor.drawing import Drawing
from foldcheck.errors import Unsupported
from foldcheck.ir import Operation, Value, integers_of
from foldcheck.semantics.constraints import is_float
from foldcheck.terms.shaped import position

# The loops in order, then those of each operand.
_GENERATED = {
    "matmul": "mnk mk kn mn",
    "batch_matmul": "bmnk bmk bkn bmn",
    "matvec": "mk mk k m",
    "vecmat": "nk k kn n",
    "dot": "k k k -",
}
_ONLY_READ = {
    "batch_reduce_matmul": "bmnk bmk bkn mn",
    "batch_matvec": "bmk bmk bk bm",
    "batch_vecmat": "bnk bk bkn bn",
    "mmt4d": "mnkxyz mkxz nkyz mnxy",
    "batch_mmt4d": "bmnkxyz bmkxz bnkyz bmnxy",
    "quantized_matmul": "mnk mk kn - - mn",
    "quantized_batch_matmul": "bmnk bmk bkn - - bmn",
    "matmul_unsigned": "mnk mk kn mn",
    "matmul_transpose_a": "mnk km kn mn",
    "matmul_transpose_b": "mnk mk nk mn",
    "batch_matmul_transpose_a": "bmnk bkm bkn bmn",
    "batch_matmul_transpose_b": "bmnk bmk bnk bmn",
}
_WINDOWED = {
    "conv": "1d 2d 3d 1d_nwc_wcf 1d_ncw_fcw 2d_nhwc_hwcf 2d_nhwc_fhwc 2d_nhwc_hwcf_q "
    "2d_nhwc_fhwc_q 2d_nchw_fchw 2d_nchw_fchw_q 2d_ngchw_fgchw 2d_ngchw_gfchw 2d_ngchw_gfchw_q "
    "2d_nhwgc_gfhwc 2d_nhwgc_gfhwc_q 3d_ndhwc_dhwcf 3d_ndhwc_dhwcf_q 3d_ncdhw_fcdhw",
    "depthwise_conv": "1d_nwc_wc 1d_ncw_cw 1d_nwc_wcm 2d_nhwc_hwc 2d_nchw_chw 2d_nhwc_hwc_q "
    "2d_nhwc_hwcm 2d_nhwc_hwcm_q 3d_ndhwc_dhwc 3d_ncdhw_cdhw 3d_ndhwc_dhwcm",
    "pooling": "nwc_sum nwc_max nwc_min nwc_max_unsigned nwc_min_unsigned ncw_sum ncw_max nhwc_sum "
    "nhwc_max nhwc_min nhwc_max_unsigned nhwc_min_unsigned nchw_sum nchw_max ndhwc_sum ndhwc_max "
    "ndhwc_min",
}


def _loops_of(name: str) -> tuple[int, list[Axes]]:
    loops, *rows = (_GENERATED | _ONLY_READ)[name.removeprefix("linalg.")].split()
    return len(loops), [[loops.index(letter) for letter in row.strip("-")] for row in rows]


class Product(Structured):
    weight = 1
    indexing_maps = attribute(IndexingMaps, default=None)
    cast = attribute(Cast, default=None)

    def implied_body(self) -> str:
        if "quantized" in self.name:
            return super().implied_body()
        return r"(add[if]?|ori)\(2,(mul[if]?|andi)\(0,1\)\)"

    def maps(self) -> Maps:
        if self.indexing_maps:
            return self.indexing_maps
        count, rows = _loops_of(self.name)
        return [projection(count, axes) for axes in rows]

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing, draw = Drawing(builder), builder.draw
        count, maps = _loops_of(cls.name)
        attributes, unsigned = drawn_cast(drawing) if cls.name == "linalg.matmul" else ({}, False)
        if cls.name.endswith("matmul") and builder.accepts(cls.name, "indexing_maps"):
            maps[:2] = [[*axes[:-2], *drawn_axes(drawing, axes[-2:])] for axes in maps[:2]]
            attributes |= maps_attribute(count, maps)
        place = draw.below(3)
        rank = len(maps[place])
        value = anchor(drawing, "linalg.transpose", ranks=(rank, rank), element=is_number)
        elements = [value.type.element] * 3
        if draw.chance(0.25):
            elements[(place + draw.integer(1, 2)) % 3] = builder.element(is_number)
        *inputs, output = Loops(drawing, count, value, maps[place]).operands(maps, elements, place)

        def body(lanes: list[Value]) -> list[Value]:
            type, suffix = elements[2], "f" if is_float(elements[2]) else "i"
            factors = [converted(drawing, lane, type, unsigned=unsigned) for lane in lanes[:2]]
            product = drawing.emit(f"arith.mul{suffix}", factors, type).result
            return drawing.emit(f"arith.add{suffix}", [lanes[2], product], type).results

        return followed(drawing, emit(drawing, cls.name, inputs, [output], body, attributes))


declare(Product, _GENERATED)
declare(Product, _ONLY_READ, generated=False)


class Contract(Structured, name="linalg.contract"):
    generated = False
    indexing_maps = attribute(IndexingMaps)
    cast = attribute(Cast, default=None)

    def maps(self) -> Maps:
        return self.indexing_maps


class Windowed(Structured):
    """MLIR works out its maps from the strides and dilations, and from then on uses those."""

    generated = False
    strides = attribute(AnyAttribute, default=None)
    dilations = attribute(AnyAttribute, default=None)

    def maps(self) -> Maps:
        if self.cached_maps is None:
            raise Unsupported(f"{self.name} does not show its indexing maps", self.name)
        return self.cached_maps

    def fits(self) -> bool:
        """MLIR works the maps out anew when it reads the op again, so they must not be stale."""
        if not super().fits():
            return False
        image, *_, output = self.maps()
        kept, loops = plain_axes(output), range(image.dimensions)
        strides, dilations = [], []
        for place in [place for place, axis in enumerate(plain_axes(image)) if axis is None]:
            steps = [
                coordinates(image, position([int(n == m) for m in loops]))[place] for n in loops
            ]
            strides.append(sum(steps[n].known or 0 for n in loops if n in kept))
            dilations.append(sum(steps[n].known or 0 for n in loops if n not in kept))
        stated = [(x and integers_of(x)) or (1,) for x in (self.strides, self.dilations)]
        return all(
            list(given) == found or {*given} == {*found} == {given[0]}
            for given, found in zip(stated, (strides, dilations), strict=True)
        )


declare(Windowed, [f"{kind}_{form}" for kind, forms in _WINDOWED.items() for form in forms.split()])
