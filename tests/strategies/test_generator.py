"""Which generator draws an op, and when generators load."""

import subprocess
import sys
from unittest.mock import patch

import pytest
from dialects.vector.programs import generated

import foldcheck
from foldcheck.ir import I8
from foldcheck.semantics import registry
from foldcheck.semantics.op import declared_by_users
from foldcheck.strategies.generator import can_generate
from foldcheck.strategies.grammar import Grammar


@pytest.fixture(autouse=True)
def own_ops():
    with patch.dict(declared_by_users, clear=True):
        yield


def texts(op):
    found = [str(program) for program in generated(Grammar([op]), range(50))]
    assert len(found) > 40
    return found


@pytest.mark.parametrize("name", ["arith.shli", "arith.addf", "tensor.concat", "vector.shuffle"])
def test_a_subclass_of_a_built_in_op_is_drawn_as_that_op_is(name):
    built_in = registry.lookup(name)

    class Inherits(built_in, name=name):
        pass

    class Delegates(built_in, name=name):
        @classmethod
        def generate(cls, builder):
            return super().generate(builder)

    assert texts(Inherits) == texts(Delegates) == texts(built_in)


def test_a_subclass_is_drawn_under_its_own_name():
    class Concat(registry.lookup("tensor.concat"), name="demo.concat"):
        pass

    assert all('"demo.concat"' in text and "tensor.concat" not in text for text in texts(Concat))


def test_a_users_generate_serves_where_the_signature_is_not_enough():
    class Tagged(foldcheck.Op, name="demo.tagged"):
        source, out = foldcheck.operand(I8), foldcheck.result(I8)
        tag = foldcheck.attribute(foldcheck.integer())

    class Drawn(Tagged):
        @classmethod
        def generate(cls, builder):
            tag = foldcheck.ir.integer_attr(7)
            return cls.emit(builder, [builder.value(I8)], [I8], {"tag": tag})

    assert not can_generate(Tagged)
    assert all("tag = 7" in text for text in texts(Drawn))


def test_loading_the_dialects_loads_no_generator():
    code = "from foldcheck.semantics.registry import all_ops; import sys; all_ops()"
    run = [sys.executable, "-c", f"{code}; print(*sys.modules)"]
    loaded = subprocess.run(run, capture_output=True, text=True, check=True).stdout
    assert "foldcheck.dialects.vector.moves" in loaded
    assert "foldcheck.strategies" not in loaded


def test_drawing_by_signature_goes_through_a_users_emit():
    class Marked(foldcheck.Op, name="demo.marked"):
        source, out = foldcheck.operand(I8), foldcheck.result(I8)

        @classmethod
        def emit(cls, builder, operands, types):
            return super().emit(builder, operands, types, {"mark": foldcheck.ir.UNIT})

    assert all("{mark}" in text for text in texts(Marked))
