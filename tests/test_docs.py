"""Runs the Python blocks and the `$ foldcheck` commands of the README and of docs/."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [page for page in PAGES if page.exists()]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def commands(page):
    text = "".join(blocks(page, "console")).replace("\\\n", " ")
    return [
        shlex.split(line, comments=True)
        for line in re.findall(r"^\$ foldcheck (.*)", text, re.MULTILINE)
    ]


def pages_with(content):
    return pytest.mark.parametrize("page", [p for p in PAGES if content(p)], ids=lambda p: p.name)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FOLDCHECK_BUDGET", "1")
    return tmp_path


def need_tools(tool, text):
    for name in set(re.findall(r"\b(?:mlir-opt-\d+|iree-opt)\b", text)):
        tool(name)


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
    for words in commands(page):
        need_tools(tool, " ".join(words))
        # As a shell would expand them; a long search is cut short.
        words = [
            str(p) for word in words for p in ("*" in word and sorted(Path().glob(word))) or [word]
        ]
        if "--budget" in words:
            words[words.index("--budget") + 1] = "1"
        done = subprocess.run(
            [sys.executable, "-m", "foldcheck", *words], capture_output=True, text=True
        )
        assert done.returncode in (0, 1, 3), (words, done.stderr)
        assert "Traceback" not in done.stderr, (words, done.stderr)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
