"""The command line. Only `argparse` is imported until a command is known."""

import gc
import os
import sys
from collections.abc import Sequence

from foldcheck.cli.arguments import parse
from foldcheck.cli.streams import complain, replace_closed, write
from foldcheck.errors import FoldcheckError
from foldcheck.limits import GC_THRESHOLDS


def main(argv: Sequence[str] | None = None) -> int:
    replace_closed()
    # numpy would start a thread for each core, and foldcheck does no linear algebra.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if argv is None:
        gc.set_threshold(*GC_THRESHOLDS)
    try:
        options = parse(sys.argv[1:] if argv is None else argv)
        from foldcheck.cli.commands import execute
        from foldcheck.cli.settings import with_settings

        return execute(with_settings(options))
    except FoldcheckError as error:
        complain(str(error))
        return 2
    except KeyboardInterrupt:
        return 130
    finally:
        write(sys.stdout)
        write(sys.stderr)
        if argv is None:
            # The process is about to end, and need not search its heap for cycles first.
            gc.freeze()
