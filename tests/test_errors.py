import pytest

from foldcheck.errors import place_of
from foldcheck.terms import constant


def test_a_misuse_of_terms_is_placed_in_its_caller():
    # As foldcheck's own code, since a user's frame is preferred in any case.
    meaning = {"__name__": "foldcheck.dialects.made_up", "constant": constant}
    exec(compile("def add(): constant(1, 32) + constant(1, 64)", "made_up.py", "exec"), meaning)
    with pytest.raises(TypeError) as raised:
        meaning["add"]()
    assert place_of(raised.value.with_traceback(raised.tb.tb_next)) == ("made_up.py:1", "add")
