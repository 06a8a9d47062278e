"""The releases that Debian lacks. `.ci/releases` installs them."""

import pytest
from engines.releases.release_checks import check_numbering, check_round_trip, check_search


@pytest.mark.parametrize("major", [17, 20, 21])
@pytest.mark.parametrize("check", [check_round_trip, check_search, check_numbering])
def test_a_release(tool, major, check):
    check(tool(f"mlir-opt-{major}"))
