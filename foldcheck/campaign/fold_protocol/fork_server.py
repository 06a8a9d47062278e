"""Copies of this process as it was at one moment.

Only a fork resets all that an engine can remember: its fields, its class and its modules.
`multiprocessing` does not fit: its fork server starts a new interpreter, where a user's engine
would have to be pickled.
"""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection, Pipe
from typing import Any, NoReturn


class CopyDied(Exception):
    """The copy ended with no answer."""


@contextmanager
def fork_server(serve: Callable[..., object]) -> Iterator[Callable[..., Any]]:
    """Gives a function that calls `serve` in a new copy each time. Its arguments are pickled."""
    ours, theirs = Pipe()
    server = os.fork()
    if not server:
        ours.close()
        _fork_for_each_request(serve, theirs)
    theirs.close()

    def ask(*arguments: object) -> object:
        try:
            ours.send(arguments)
            answer = ours.recv()
        except (EOFError, OSError):
            raise CopyDied from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    try:
        yield ask
    finally:
        ours.close()
        os.kill(server, signal.SIGKILL)
        os.waitpid(server, 0)


def _fork_for_each_request(serve: Callable[..., object], pipe: Connection) -> NoReturn:
    """Neither the server nor a copy may return into the caller's code, so both end in `_exit`."""
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        while True:
            arguments = pipe.recv()
            if not (copy := os.fork()):
                try:
                    pipe.send(serve(*arguments))
                except Exception as error:
                    pipe.send(error)
                os._exit(0)
            if os.waitpid(copy, 0)[1]:
                pipe.send(CopyDied())
    finally:
        os._exit(1)
