"""Every element of a long constant counts."""

import numpy as np
import pytest


def constant(name, values):
    type = f"tensor<{'x'.join(map(str, values.shape))}xi32>"
    data = values.astype("<i4").tobytes().hex()
    return f'{name} = arith.constant dense<"0x{data}"> : {type}\n', type


def numbers(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 1000, shape)


def changed(values, place):
    other = values.copy()
    other.flat[place] += 1
    return other


def added(*constants):
    body, last = "", "%x"
    for number, values in enumerate(constants):
        line, type = constant(f"%k{number}", values)
        body += f"{line}%s{number} = arith.addi {last}, %k{number} : {type}\n"
        last = f"%s{number}"
    return f"(%x: {type}) -> {type}", f"{body}return {last} : {type}"


@pytest.mark.parametrize(
    ("shape", "place"), [((1500,), 0), ((1500,), 1499), ((2048,), 1025), ((300, 301), 77_777)]
)
def test_one_changed_element_is_found(verdict, shape, place):
    values = numbers(*shape)
    assert verdict(*added(values), added(changed(values, place))[1]) == "wrong"


def test_a_sum_of_constants_is_folded(verdict):
    a, b = numbers(3000), numbers(3000, seed=1)
    assert verdict(*added(a, b), added(a + b)[1]) == "proved"
    assert verdict(*added(a, b), added(changed(a + b, 2222))[1]) == "wrong"


def test_a_transposed_constant_is_folded(verdict):
    values = numbers(50, 70)
    line, old = constant("%k", values)

    def result(values):
        line, type = constant("%t", values)
        return f"{line}%r = arith.muli %t, %x : {type}\nreturn %r : {type}"

    new = "tensor<70x50xi32>"
    before = f"""{line}
        %t = linalg.transpose ins(%k : {old}) outs(%x : {new}) permutation = [1, 0]
        %r = arith.muli %t, %x : {new}
        return %r : {new}"""
    assert verdict(f"(%x: {new}) -> {new}", before, result(values.T)) == "proved"
    assert verdict(f"(%x: {new}) -> {new}", before, result(changed(values.T, 1234))) == "wrong"


def test_a_table_is_read_at_an_argument(verdict):
    def read(values, rest="return %e : i32"):
        line, type = constant("%k", values)
        return f"{line}%e = tensor.extract %k[%i] : {type}\n{rest}"

    values, signature = numbers(5000), "(%i: index) -> i32"
    clamped = "%m = arith.constant 999 : i32\n%r = arith.minsi %e, %m : i32\nreturn %r : i32"
    assert verdict(signature, read(values), read(changed(values, 4321))) == "wrong"
    assert verdict(signature, read(values, clamped), read(values)) == "proved"
    values[3210] = 1000
    assert verdict(signature, read(values, clamped), read(values)) == "wrong"
