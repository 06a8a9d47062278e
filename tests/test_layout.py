"""The rules of the tree that import-linter cannot hold."""

import ast
import re
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import foldcheck


def modules(folder, package):
    """Each module's name and file. `strategies` and `oracles` are links, which globs skip."""
    for path in sorted(folder.iterdir()):
        if path.is_dir():
            yield from modules(path, f"{package}.{path.name}")
        elif path.suffix == ".py":
            yield package if path.stem == "__init__" else f"{package}.{path.stem}", path


def imports(module, path, known):
    """All that a file imports: inside functions and for type checkers too."""
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                yield name if (name := f"{source}.{alias.name}") in known else source


def circles(folder):
    """A circle, then another without the first one's last import, until none is left."""
    files = dict(modules(folder, folder.name))
    graph = {name: {*imports(name, path, files)} & files.keys() for name, path in files.items()}
    while True:
        try:
            return TopologicalSorter(graph).prepare()
        except CycleError as error:
            circle = error.args[1][::-1]
            graph[circle[-2]].remove(circle[-1])
            yield " imports ".join(circle)


def test_no_files_import_each_other_in_a_circle():
    found = list(circles(Path(foldcheck.__file__).parent))
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    "way_back",
    [
        "import demo.a",
        "from . import a",
        "def late():\n    from demo.a import name",
        "if TYPE_CHECKING:\n    from .a import Name",
    ],
)
def test_a_circle_is_found_however_it_is_written(tmp_path, way_back):
    folder = tmp_path / "demo"
    folder.mkdir()
    (folder / "a.py").write_text("from demo import b")
    (folder / "b.py").write_text(way_back)
    assert len(list(circles(folder))) == 1


PACKAGE = dict(modules(Path(foldcheck.__file__).parent, "foldcheck"))
PASSING = {"PROVED", "UNCHANGED", "proved", "unchanged"}


def passing_verdicts_made(source):
    """The lines that do more with `proved` or `unchanged` than compare with it or look it up."""
    tree = ast.parse(source)
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(attr=name) | ast.Constant(value=name) if name in PASSING:
                child, parent = node, parents[node]
            case _:
                continue
        while isinstance(parent, ast.Tuple | ast.Set):
            child, parent = parent, parents[parent]
        match parent:
            case ast.Subscript(value=ast.Name(id="Verdict")):
                yield node.lineno
            case ast.Compare() | ast.Subscript():
                pass
            case ast.arguments(args=[*_, ast.arg(arg="likely")]):
                pass  # A guess for the engine, which sets only how it batches.
            case ast.Dict(keys=keys) if child in keys:
                pass
            case _ if isinstance(node, ast.Attribute) and ast.unparse(node.value) != "Verdict":
                pass
            case ast.List() if isinstance(node, ast.Constant):
                pass  # The heading of a table.
            case _:
                yield node.lineno


def test_only_the_kernel_makes_a_passing_verdict():
    makers = {
        name for name, path in PACKAGE.items() if any(passing_verdicts_made(path.read_bytes()))
    }
    assert makers == {"foldcheck.verdicts", "foldcheck.oracles.kernel.verdict"}


@pytest.mark.parametrize(
    "source",
    [
        "Judgement(Verdict.PROVED)",
        "old._replace(verdict=Verdict.UNCHANGED)",
        "verdict = Verdict.PROVED if fine else Verdict.TESTED",
        "verdict, reason = Verdict.PROVED, None",
        "table = {True: Verdict.PROVED}",
        "Verdict('proved')",
        "Verdict['PROVED']",
    ],
)
def test_a_passing_verdict_is_found_however_it_is_made(source):
    assert any(passing_verdicts_made(source))


def looks_behind_the_context(source):
    """The lines that reach what would tell a meaning its side, or let it keep notes."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Attribute(attr="stance" | "scenario" | "record" | "program"):
                yield node.lineno
            case ast.Attribute(ast.Name("ctx") | ast.Attribute(attr="ctx"), "data"):
                yield node.lineno


def test_a_meaning_is_local():
    assert list(looks_behind_the_context("ctx.stance\nself.ctx.data\nself.data")) == [1, 2]
    dialects = [path for name, path in PACKAGE.items() if name.startswith("foldcheck.dialects.")]
    found = [
        f"{path}:{n}" for path in dialects for n in looks_behind_the_context(path.read_bytes())
    ]
    assert dialects
    assert not found


OF_A_RELEASE = re.compile(r"(^|_)(since|until|releases?|major|version|first_has)$", re.IGNORECASE)


def release_numbers(source):
    """The lines on which the number of a release stands beside a name for one."""
    for node in ast.walk(ast.parse(source)):
        if not isinstance(node, ast.Call | ast.Compare | ast.Assign | ast.AnnAssign | ast.keyword):
            continue
        parts = list(ast.iter_child_nodes(node))
        names = [getattr(x, key, None) for x in (node, *parts) for key in ("id", "attr", "arg")]
        parts += [x for part in parts if isinstance(part, ast.Dict) for x in part.keys]
        if any(isinstance(name, str) and OF_A_RELEASE.search(name) for name in names) and any(
            isinstance(part, ast.Constant) and part.value in range(14, 32) for part in parts
        ):
            yield node.lineno


@pytest.mark.parametrize(
    "source",
    [
        "since(builder, 19)",
        "scalable_since = 19",
        "engine.release.major >= 22",
        "_FIRST_HAS = {16: 'vector.mask'}",
        "make(release=17)",
    ],
)
def test_a_release_is_found_however_it_is_tested(source):
    assert any(release_numbers(source))


def test_only_one_package_knows_releases():
    found = [
        f"{path}:{line}"
        for name, path in PACKAGE.items()
        if not name.startswith("foldcheck.engines.releases")
        for line in release_numbers(path.read_bytes())
    ]
    assert not found
