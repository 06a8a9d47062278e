"""Options that stand in `foldcheck.toml`, or in `[tool.foldcheck]` of `pyproject.toml`."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from foldcheck.cli.arguments import COMMANDS, OPTIONS, details_of, keyword_of
from foldcheck.errors import FoldcheckError, suggestion

_NAMES = ("foldcheck.toml", "pyproject.toml")
_MAX_BYTES = 2**20
_PATHS = ("out", "known", "corpus", "examples", "html", "junit", "sarif", "emit-lit")
_MAYBE_PATHS = ("engine", "baseline", "dialect")
# Only these of the options for all commands reach one that takes a saved finding, which has its own
# pipeline, and must not pass for being known.
_SHARED_WITH = {"replay": ("engine", "dialect"), "export": ("dialect",)}
_VARIABLES = {"engine": "FOLDCHECK_ENGINE", "budget": "FOLDCHECK_BUDGET"}
_NOT_IN_FILES = ("config", "no-config", "as")

Table = Mapping[str, Any]


def with_settings(options: dict[str, Any]) -> dict[str, Any]:
    """The command line wins, and then the environment. `config` is the file that was read."""
    named, is_off = options.pop("config", None), options.pop("no_config", False)
    command = options["command"]
    if is_off or "--config" not in COMMANDS[command].options.split():
        return options
    files = [Path(named)] if named else _nearest_files()
    for file in files:
        table = _table(file, must_have=bool(named))
        if table is not None:
            return {**_options(table, command, file), **options, "config": os.path.relpath(file)}
    return options


def _nearest_files() -> Iterator[Path]:
    """A file names programs to run, so none counts from outside the repository."""
    folders = [Path.cwd(), *Path.cwd().parents]
    root = next((n for n, folder in enumerate(folders) if (folder / ".git").exists()), 0)
    for folder in folders[: root + 1]:
        yield from filter(Path.is_file, (folder / name for name in _NAMES))


def _table(file: Path, must_have: bool) -> Table | None:
    import tomllib

    try:
        if file.stat().st_size > _MAX_BYTES:
            raise FoldcheckError(f"{file} is over {_MAX_BYTES >> 20} MiB, so it holds no options")
        text = file.read_text(encoding="utf-8-sig", errors="surrogateescape")
        is_shared = file.name == "pyproject.toml"
        # What is amiss in another tool's file is not for foldcheck to refuse.
        document = {} if is_shared and "foldcheck" not in text else tomllib.loads(text)
    except OSError as error:
        raise FoldcheckError(f"cannot read {file}: {error.strerror}; check --config") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise FoldcheckError(f"{file} is not TOML: {error}") from None
    tools = document.get("tool")
    table = tools.get("foldcheck") if isinstance(tools, dict) else None
    table = document if table is None and not is_shared else table
    if not isinstance(table, dict) and (must_have or table is not None):
        raise FoldcheckError(f"{file} has no table [tool.foldcheck]")
    return table


def _options(table: Table, command: str, file: Path) -> dict[str, Any]:
    """The whole file is checked, so that a slip shows on the first run."""
    general = {_dashed(key): value for key, value in table.items() if key not in COMMANDS}
    for key, value in general.items():
        _value(key, value, "check" if key == "engine" else "", file)
    sections = {name: table[name] for name in COMMANDS if name in table}
    for name, section in sections.items():
        if not isinstance(section, dict):
            raise FoldcheckError(f"{file}: {name} must be a table of that command's options")
        for key, value in section.items():
            _value(_dashed(key), value, name, file)
            if f"--{_dashed(key)}" not in COMMANDS[name].options.split():
                raise FoldcheckError(f"{file}: {name} has no option {key}")
    taken = [flag[2:] for flag in COMMANDS[command].options.split()]
    given = {k: v for k, v in general.items() if k in _SHARED_WITH.get(command, taken)}
    given |= {_dashed(key): value for key, value in sections.get(command, {}).items()}
    return {
        keyword_of(f"--{key}"): _value(key, value, command, file)
        for key, value in given.items()
        if not os.environ.get(_VARIABLES.get(key, ""))
    }


def _dashed(key: str) -> str:
    return key.replace("_", "-")


def _value(key: str, value: object, command: str, file: Path) -> object:
    """As `argparse` would give it."""
    if f"--{key}" not in OPTIONS or key in _NOT_IN_FILES:
        hint = suggestion(key, [*(flag[2:] for flag in OPTIONS), *COMMANDS])
        raise FoldcheckError(f"{file}: there is no option {key!r}{hint}")
    details = details_of(f"--{key}", command)
    if key == "waive" and isinstance(value, dict):
        return [f"{name}={reason}" for name, reason in _flattened(value, file)]
    is_list = details.get("action") == "append"
    items = value if is_list and isinstance(value, list) else [value]
    kind = bool if details.get("action") == "store_true" else details.get("type", str)
    allowed = {float: (int, float), str: (str, int, float) if key == "min-judged" else (str,)}
    if not all(type(item) in allowed.get(kind, (kind,)) for item in items):
        wanted = {bool: "true or false", int: "a whole number", float: "a number"}.get(kind)
        raise FoldcheckError(f"{file}: {key} takes {wanted or 'a string'}, not {value!r}")
    items = [_beside(file, key, item) if isinstance(item, str) else item for item in items]
    return items if is_list else items[0]


def _flattened(waivers: Table, file: Path) -> Iterator[tuple[str, str]]:
    """To TOML, an op's name without quotes is a table in a table."""
    for name, reason in waivers.items():
        if isinstance(reason, dict):
            yield from ((f"{name}.{rest}", why) for rest, why in _flattened(reason, file))
        elif isinstance(reason, str) and reason.strip():
            yield name, reason
        else:
            raise FoldcheckError(f'{file}: the waiver of {name} needs a reason, as {name} = "why"')


def _beside(file: Path, key: str, name: str) -> str:
    """A path counts from the file's folder. A bare name of an engine or a module is no path."""
    is_path = os.sep in name or (file.parent / name.partition(":")[0]).is_file()
    if not name or os.path.isabs(name) or not (key in _PATHS or (key in _MAYBE_PATHS and is_path)):
        return name
    path = os.path.relpath(file.parent / name)
    return path if os.sep in path or key in _PATHS else os.path.join(os.curdir, path)
