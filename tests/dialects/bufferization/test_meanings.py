"""Rewrites of `bufferization`, against its documentation. Model-labelled."""

from pathlib import Path

from pair_tables import check_pair, each_pair_of

from foldcheck.engines.releases.respelling import read_respelt


@each_pair_of(Path(__file__).with_name("pairs.txt"))
def test_a_pair_gets_its_verdict(opt22, path, name):
    check_pair(path, name)


def test_to_buffer_is_read_under_its_older_name():
    text = '%m = "bufferization.to_memref"(%t) : (tensor<4xi8>) -> memref<4xi8>'
    ops = read_respelt(f'%t = "tensor.empty"() : () -> tensor<4xi8>\n{text}')
    assert ops[-1].name == "bufferization.to_buffer"
