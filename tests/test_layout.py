"""No files of the package import each other in a circle."""

import ast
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
