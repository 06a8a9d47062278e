"""A whole dialect and its test: `pytest examples/wide_mul.py`, or `foldcheck fuzz` on this file."""

import foldcheck
from foldcheck import KEEP, FoldResults, IntLike, operand, result, same_type


class WideMul(foldcheck.Op, name="demo.wide_mul"):
    """The low and high halves of a signed product."""

    T = same_type(IntLike)
    lhs, rhs = operand(T), operand(T)
    low, high = result(T), result(T)

    def meaning(self, ctx, lhs, rhs):
        product = lhs.sext(2 * lhs.width) * rhs.sext(2 * rhs.width)
        return product.trunc(lhs.width), (product >> lhs.width).trunc(lhs.width)

    def fold(self, constants):
        if constants.rhs and constants.rhs.is_one:
            return FoldResults(self.lhs, KEEP)
        return None


def test_wide_mul():
    foldcheck.verify(WideMul)
