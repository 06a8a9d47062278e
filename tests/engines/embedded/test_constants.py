import pytest

from foldcheck.ir import I8, POISON, parse_attribute, parse_type
from foldcheck.protocol.constants import Adaptor, Constant, constant_attr, fold_lanes, number_attr


def constant(text):
    attribute = parse_attribute(text)
    return Constant(attribute, getattr(attribute, "type", I8))


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("true", "one all_ones splat"),
        ("1 : i8", "one splat"),
        ("-1 : index", "all_ones splat"),
        ("4294967295 : index", "splat"),
        ("dense<0> : vector<[2]xi8>", "zero splat"),
        ("dense<[1, -1]> : tensor<2xi8>", ""),
        ("1.0 : f32", "one splat"),
        ("0x00000001 : f32", "splat"),
        ("0.0 : f16", "zero splat"),
        ("-0.0 : f16", "splat"),
        ("#ub.poison", "poison"),
    ],
)
def test_a_constant_knows_its_type(text, facts):
    every = ("zero", "one", "all_ones", "splat", "poison")
    assert [fact for fact in every if getattr(constant(text), f"is_{fact}")] == facts.split()


def test_lanes_fold_one_by_one_and_wrap():
    mixed, splat = (constant(f"dense<{lanes}> : vector<2xi8>") for lanes in ("[1, 200]", "100"))
    assert str(fold_lanes(mixed.type, int.__add__, mixed, splat)).startswith("dense<[101, 44]>")
    assert fold_lanes(mixed.type, lambda a: a if a > 1 else None, mixed) is None
    assert fold_lanes(mixed.type, int.__add__, mixed, None) is None
    assert fold_lanes(mixed.type, int.__add__, mixed, Constant(POISON, mixed.type)) == POISON


def test_a_number_is_a_value_and_not_bits():
    f16 = parse_type("f16")
    assert [number_attr(n, f16).bits for n in (1, -0.0)] == [0x3C00, 0x8000]
    assert number_attr(-1, I8).bits == 255


def test_a_dynamic_shape_has_no_constant():
    assert constant_attr(0, parse_type("tensor<?xi32>")) is None


def test_operands_are_found_by_name():
    one = constant("1 : i8")
    constants = Adaptor([one, None, one]).named({"first": 0, "rest": slice(1, 3), "mask": None})
    assert (constants.first, constants.rest, constants.mask) == (one, (None, one), None)
    with pytest.raises(AttributeError, match="first"):
        _ = constants.frist
