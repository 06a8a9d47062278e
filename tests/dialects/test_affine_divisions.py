"""Floor division is proved at the full width of `index`."""

import pytest

INDICES = "(%x: index, %y: index, %z: index, %a: index, %b: index) -> index"
BASES = ["%a, %b", "3, 5", "4, 3", "3, 4", "%a, 7", "6, %b", "10, 100"]


def applied(expression, operand="%x"):
    return f"%r = affine.apply affine_map<(d0) -> ({expression})>({operand})\nreturn %r : index"


@pytest.mark.parametrize("divisor", [4, 5, 1000003])
@pytest.mark.parametrize("form", ["d0 mod {}", "d0 floordiv {}", "(d0 + 1) ceildiv {}"])
def test_lowering_a_division_by_a_constant_is_proved(verdict_of_pass, form, divisor):
    assert verdict_of_pass("--lower-affine", INDICES, applied(form.format(divisor))) == "proved"


def test_lowering_a_ceiling_is_wrong_for_the_least_index(verdict_of_pass):
    assert verdict_of_pass("--lower-affine", INDICES, applied("d0 ceildiv 5")) == "wrong"


@pytest.mark.parametrize(("kind", "op"), [("mod", "remsi"), ("floordiv", "divsi")])
def test_floor_division_is_no_truncation(verdict, kind, op):
    after = f"%r = arith.{op} %x, %c5 : index\nreturn %r : index"
    assert verdict(INDICES, applied(f"d0 {kind} 5"), after) == "wrong"


@pytest.mark.parametrize("basis", BASES)
def test_digits_make_up_their_number(verdict, basis):
    before = f"""
        %p:3 = affine.delinearize_index %x into ({basis}) : index, index, index
        %r = affine.linearize_index [%p#0, %p#1, %p#2] by ({basis}) : index
        return %r : index"""
    assert verdict(INDICES, before, "return %x : index") == "proved"


@pytest.mark.parametrize("basis", BASES)
@pytest.mark.parametrize("part", [0, 1, 2])
def test_a_number_has_only_the_digits_that_made_it(verdict, basis, part):
    before = f"""
        %l = affine.linearize_index disjoint [%x, %y, %z] by ({basis}) : index
        %p:3 = affine.delinearize_index %l into ({basis}) : index, index, index
        return %p#{part} : index"""
    assert verdict(INDICES, before, f"return %{'xyz'[part]} : index") == "proved"


@pytest.mark.parametrize(("product", "is_right"), [("s0 * s1", True), ("s0 * s0", False)])
def test_two_digits_are_the_remainder_by_the_product_of_their_bases(verdict, product, is_right):
    before = """
        %p:3 = affine.delinearize_index %x into (%a, %b) : index, index, index
        %r = affine.linearize_index [%p#1, %p#2] by (%b) : index
        return %r : index"""
    after = f"""
        %n = affine.apply affine_map<()[s0, s1] -> ({product})>()[%a, %b]
        %p:2 = affine.delinearize_index %x into (%n) : index, index
        return %p#1 : index"""
    assert verdict(INDICES, before, after) == ("proved" if is_right else "wrong")


@pytest.mark.parametrize(("flag", "expected"), [("disjoint", "proved"), ("", "wrong")])
def test_only_a_disjoint_index_of_basis_one_may_be_dropped(verdict, flag, expected):
    before = f"%r = affine.linearize_index {flag} [%x, %y, %z] by (1, %b) : index\n"
    after = f"%r = affine.linearize_index {flag} [%x, %z] by (%b) : index\n"
    assert verdict(INDICES, *(x + "return %r : index" for x in (before, after))) == expected


def test_a_linearized_index_is_poison_if_any_part_is(verdict):
    body = """
        %bad = ub.poison : index
        %r = affine.linearize_index [%c1, %bad, %c1] by (2, 2) : index
        return %r : index"""
    assert verdict(INDICES, body, "return %x : index") == "proved"
    assert verdict(INDICES, "return %c5 : index", body) == "wrong"
