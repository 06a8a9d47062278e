import sys
import textwrap

import pytest


@pytest.fixture
def wrapped(tmp_path, opt22):
    """Makes an engine from shell code that sees `$input`, and runs the real binary as `real`."""

    def make(code):
        path = tmp_path / "odd-opt"
        path.write_text(
            textwrap.dedent(f"""\
                #!/bin/bash
                [ "$1" = --version ] && exec {opt22} --version
                input=$(cat)
                real() {{ {opt22} "${{flags[@]}}" <<< "$input"; }}
                has() {{ [[ $input == *"$1"* ]]; }}
                flags=("$@")
                python={sys.executable}
            """)
            + code
        )
        path.chmod(0o755)
        return str(path)

    return make
