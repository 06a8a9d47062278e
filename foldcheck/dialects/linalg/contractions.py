"""The named ops that reduce products or windows: matrix products, convolutions and pooling."""

from foldcheck.dialects import AnyAttribute, attribute
from foldcheck.dialects.affine.expressions import coordinates
from foldcheck.dialects.linalg.loops import plain_axes
from foldcheck.dialects.linalg.moves import Cast
from foldcheck.dialects.linalg.structured import (
    Axes,
    IndexingMaps,
    Maps,
    Structured,
    declare,
    projection,
)
from foldcheck.errors import Unsupported
from foldcheck.ir import integers_of
from foldcheck.semantics.fields import if_own
from foldcheck.terms.shaped import position

# The loops in order, then those of each operand.
_PRODUCTS = {
    "matmul": "mnk mk kn mn",
    "batch_matmul": "bmnk bmk bkn bmn",
    "matvec": "mk mk k m",
    "vecmat": "nk k kn n",
    "dot": "k k k -",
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
_SUM_OF_PRODUCTS = r"(add[if]?|ori)\(2,(mul[if]?|andi)\(0,1\)\)"
_POOLED = {
    "sum": "add[if]?|ori",
    "max": "max(si|imumf)",
    "min": "min(si|imumf)",
    "max_unsigned": "max(ui|imumf)",
    "min_unsigned": "min(ui|imumf)",
}


def loops_of(name: str) -> tuple[int, list[Axes]]:
    loops, *rows = _PRODUCTS[name.removeprefix("linalg.")].split()
    return len(loops), [[loops.index(letter) for letter in row.strip("-")] for row in rows]


class Product(Structured):
    indexing_maps = if_own(attribute(IndexingMaps, default=None))
    cast = attribute(Cast, default=None)

    def implied_body(self) -> str:
        if "quantized" in self.name:
            return super().implied_body()
        return _SUM_OF_PRODUCTS

    def maps(self) -> Maps:
        if self.indexing_maps:
            return self.indexing_maps
        count, rows = loops_of(self.name)
        return [projection(count, axes) for axes in rows]


declare(Product, _PRODUCTS)


class Contract(Structured, name="linalg.contract"):
    indexing_maps = attribute(IndexingMaps)
    cast = attribute(Cast, default=None)

    def implied_body(self) -> str:
        return _SUM_OF_PRODUCTS

    def maps(self) -> Maps:
        return self.indexing_maps


class ScaledContract(Contract, name="linalg.scaled_contract"):
    is_upcoming = True

    def implied_body(self) -> str:
        return r"addf\(4,mulf\((mulf|scaling_extf)\(0,1\),(mulf|scaling_extf)\(2,3\)\)\)"


class Windowed(Structured):
    """MLIR works out its maps from the strides and dilations, and from then on uses those."""

    strides = attribute(AnyAttribute, default=None)
    dilations = attribute(AnyAttribute, default=None)

    def implied_body(self) -> str:
        if self.name.startswith("linalg.pooling"):
            return rf"({_POOLED[self.name.split('_', 2)[2]]})\(2,0\)"
        return super().implied_body() if self.name.endswith("_q") else _SUM_OF_PRODUCTS

    def maps(self) -> Maps:
        if self.cached_maps is None:
            raise Unsupported(f"{self.name} does not show its indexing maps", self.name)
        return self.cached_maps

    def is_valid(self) -> bool:
        """MLIR works the maps out anew when it reads the op again, so they must not be stale."""
        if not super().is_valid():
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
