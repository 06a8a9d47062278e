"""What a converted function owes its caller. Model-labelled."""

from pathlib import Path

from pair_tables import check_pair, each_pair_of


@each_pair_of(Path(__file__).with_name("boundaries.txt"))
def test_a_pair_gets_its_verdict(opt22, path, name):
    check_pair(path, name)
