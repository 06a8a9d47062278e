"""What a rule needs to read the ops before it, and to make new ones."""

import pytest

import foldcheck
from foldcheck import attribute, integer, operand, result
from foldcheck.ir import I8


def adder(**members):
    fields = {"source": operand(I8), "out": result(I8), "amount": attribute(integer(1, 5))}
    fields |= {"__module__": __name__, "meaning": lambda self, ctx, source: source + self.amount}
    return type("Add", (foldcheck.Op,), fields | members, name="demo.add")


def merging(key):
    def pattern(self, rewriter):
        inner = self.defining(self.source)
        attributes = inner and {key: inner.amount + self.amount}
        return inner and rewriter.create(self.name, [inner.source], [I8], attributes).result

    return adder(pattern=pattern)


def test_a_pattern_reads_the_fields_of_a_producer_and_gives_attributes_as_they_are_read():
    assert foldcheck.verify(merging("amount"), examples=5, seed=1).counts["proved"]


def test_a_plain_value_needs_a_declared_attribute():
    with pytest.raises(AssertionError, match=r"demo.add\s+declares\s+no\s+attribute\s+amonut"):
        foldcheck.verify(merging("amonut"), examples=5, seed=1)


def test_a_field_that_is_read_on_an_owner_gets_advice():
    subject = adder(fold=lambda self, constants: self.source.owner and self.source.owner.amount)
    with pytest.raises(AssertionError, match=r"MyOp\.defining\(value\)"):
        foldcheck.verify(subject, examples=5, seed=1)
