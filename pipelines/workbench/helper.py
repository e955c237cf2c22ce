"""A process for slow work, so that an edit never waits for it."""

import logging
import multiprocessing
import os
import pkgutil
import signal
import threading
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from chronoglot.schemas.errors import ChronoglotError

_RESEARCH = "chronoglot.pipelines.workbench.research"


class Helper:
    """Runs the functions of `research` by name, one at a time. It starts when it is first asked."""

    def __init__(self) -> None:
        self._context, self._lock = multiprocessing.get_context("spawn"), threading.Lock()
        self._start_anew()

    def begin(self, function: str, *arguments: object) -> Future[Any]:
        with self._lock:
            try:
                return self._pool.submit(_call, function, *arguments)
            except BrokenProcessPool:
                self._start_anew()
                return self._pool.submit(_call, function, *arguments)

    def ask(self, function: str, *arguments: object) -> Any:
        try:
            return self.begin(function, *arguments).result()
        except BrokenProcessPool as error:
            message = "The process that runs the models has ended, perhaps for lack of memory."
            raise ChronoglotError(f"{message} Try again.") from error

    def close(self) -> None:
        self._lifeline.close()
        self._pool.shutdown(cancel_futures=True)

    def _start_anew(self) -> None:
        end, self._lifeline = self._context.Pipe(duplex=False)
        self._pool = ProcessPoolExecutor(1, self._context, _follow, (end,))


def _follow(lifeline: Any) -> None:
    """It ends when the workbench lets go or is killed, even in the middle of its work."""

    def end() -> None:
        lifeline.poll(None)
        os._exit(0)

    # The build has warned of these models already.
    logging.disable(logging.WARNING)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end, daemon=True).start()


def _call(function: str, *arguments: object) -> Any:
    return pkgutil.resolve_name(f"{_RESEARCH}:{function}")(*arguments)
