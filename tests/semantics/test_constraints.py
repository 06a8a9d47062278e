import pytest

from foldcheck.dialects import Types, operand
from foldcheck.errors import FoldcheckError


def test_the_text_of_a_type_is_refused_where_it_is_declared():
    with pytest.raises(FoldcheckError, match="'i32' is no type"):
        operand("i32")


def test_a_misspelt_container_is_refused():
    with pytest.raises(FoldcheckError, match="did you mean tensor"):
        Types(bool, "tensors")
