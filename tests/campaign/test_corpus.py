"""`--corpus` carries the programs that reached each rewrite from one search to the next."""

import pytest

import foldcheck
from foldcheck.errors import FoldcheckError

OWN_TEST = """// A user's test, in custom syntax.
func.func @f(%a: i8, %b: i8) -> i16 {
  %x = arith.extui %a : i8 to i16
  %y = arith.extui %b : i8 to i16
  %r = arith.andi %x, %y : i16
  return %r : i16
}
"""


def search(opt22, corpus, programs, seed=1):
    options = {"engine": opt22, "jobs": 1, "out": None, "seed": seed}
    return foldcheck.fuzz("arith.subi", "arith.andi", corpus=corpus, programs=programs, **options)


def fired(report):
    return {row.name for row in report.patterns if row.fired}


def files_of(folder):
    return {file: file.read_bytes() for file in folder.rglob("*.mlir")}


def test_a_short_search_starts_where_a_long_one_ended(opt22, tmp_path):
    corpus = tmp_path / "new" / "corpus"
    long = fired(search(opt22, corpus, 2000))
    kept = files_of(corpus)
    assert len(fired(search(opt22, None, 100, seed=2))) < len(long) - 3
    assert fired(search(opt22, corpus, 100, seed=2)) >= long
    assert files_of(corpus).keys() >= kept.keys()


@pytest.mark.parametrize("text", [OWN_TEST, "\ufeff" + OWN_TEST.replace("\n", "\r\n")])
def test_the_user_s_tests_seed_it_and_stay_as_they_are(opt22, tmp_path, text):
    (tmp_path / "mine.mlir").write_bytes(text.encode())
    assert "AndOfExtUI" in fired(search(opt22, tmp_path, 4))
    assert (tmp_path / "mine.mlir").read_bytes() == text.encode()


def test_its_own_files_are_read_however_they_were_saved(opt22, tmp_path):
    (tmp_path / "mine.mlir").write_text(OWN_TEST)
    search(opt22, tmp_path, 4)
    (tmp_path / "mine.mlir").unlink()
    for file, data in files_of(tmp_path).items():
        file.write_bytes(b"\xef\xbb\xbf// kept\r\n" + data.replace(b"\n", b"\r\n"))
    report = search(opt22, tmp_path, 40)
    assert "AndOfExtUI" in fired(report) and not report.notes


def test_a_file_that_cannot_be_read_is_named_and_left_alone(opt22, tmp_path):
    (tmp_path / "mine.mlir").write_text(OWN_TEST)
    search(opt22, tmp_path, 4)
    (own,) = tmp_path.glob("reached/*AndOfExtUI*")
    own.write_text('"func.func"() ({')
    (tmp_path / "broken.mlir").write_text("func.func @f( {")
    report = search(opt22, tmp_path, 4)
    assert report.total == 4 and own.read_text() == '"func.func"() ({'
    assert [own.name in note or "broken.mlir" in note for note in report.notes] == [True, True]


def test_a_file_is_no_corpus(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(FoldcheckError, match="needs a folder"):
        foldcheck.fuzz(corpus=tmp_path / "file")
