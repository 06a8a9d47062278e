"""Runs the Python blocks and the `$ foldcheck` commands of the README and of docs/.

A command must exit with 0, unless it ends in a comment such as `# exits with 1`.
"""

import re
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [page for page in PAGES if page.exists()]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def commands(page):
    text = "".join(blocks(page, "console")).replace("\\\n", " ")
    found = re.findall(r"^\$ foldcheck (.*?)(?:# exits with (\d+).*)?$", text, re.MULTILINE)
    return [(shlex.split(line, comments=True), int(status or 0)) for line, status in found]


def repeatable(words):
    """A search gets a seed, and a count of programs in place of the clock."""
    if words[0] not in ("fuzz", "protocol"):
        return words
    defaults = {"--seed": 1, "--programs": 1000}
    if "--budget" in words:
        at = words.index("--budget")
        words, defaults["--programs"] = words[:at] + words[at + 2 :], 200
    return words + [f"{name}={value}" for name, value in defaults.items() if name not in words]


def pages_with(content):
    return pytest.mark.parametrize("page", [p for p in PAGES if content(p)], ids=lambda p: p.name)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def need_tools(tool, text):
    for name in set(re.findall(r"\b(?:mlir-opt-\d+|iree-opt)\b", text)):
        tool(name)
    if ".td" in text:
        tool("llvm-tblgen-22")
    if ".pdll" in text:
        tool("mlir-pdll-22")
    for package in set(re.findall(r"\b(xdsl|pycde)", text)):
        if not find_spec(package):
            pytest.skip(f"{package} is not installed")


@pages_with(lambda page: blocks(page, "python"))
def test_python_blocks_run(page, folder, tool):
    code = "\n\n".join(blocks(page, "python"))
    need_tools(tool, code)
    (folder / "test_page.py").write_text(f"{code}\n\n\ndef test_the_page_loads():\n    pass\n")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "test_page.py"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout


@pages_with(commands)
def test_commands_run(page, folder, tool):
    for words, status in commands(page):
        need_tools(tool, " ".join(words))
        # As a shell would expand them.
        words = [
            str(p) for word in words for p in ("*" in word and sorted(Path().glob(word))) or [word]
        ]
        done = subprocess.run(
            [sys.executable, "-m", "foldcheck", *repeatable(words)], capture_output=True, text=True
        )
        assert done.returncode == status, (words, done.stdout, done.stderr)
        assert "Traceback" not in done.stderr, (words, done.stderr)


def anchors(page):
    """Those that GitHub gives the page's headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append((path, anchor))
    assert broken == []
