"""xDSL as an engine. Importing this checks that a supported release is installed."""

from importlib.metadata import PackageNotFoundError, version

from foldcheck.errors import FoldcheckError

SUPPORTED = "0.75"


def installed_version() -> str:
    advice = "run `pip install 'foldcheck[xdsl]'`"
    try:
        found = version("xdsl")
    except PackageNotFoundError:
        raise FoldcheckError(f"xDSL is not installed; {advice}") from None
    if found.split(".")[:2] != SUPPORTED.split("."):
        raise FoldcheckError(f"foldcheck supports xDSL {SUPPORTED}, and not {found}; {advice}")
    return found


VERSION = installed_version()
