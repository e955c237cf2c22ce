"""Keeps the output in step with the editor, without making the editor wait."""

import logging
import threading
from collections.abc import Callable

from chronoglot.schemas.errors import ChronoglotError

_log = logging.getLogger("chronoglot")

_SECONDS_TO_A_RETRY = 10


class Publisher:
    def __init__(self, publish: Callable[[], None]) -> None:
        self._publish, self._changed = publish, threading.Condition()
        self._asked = self._tried = 0
        self._is_closing = False
        self.error = ""
        """Why the last attempt failed, if it did."""
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    @property
    def is_behind(self) -> bool:
        return self._tried < self._asked

    def wake(self) -> None:
        with self._changed:
            self._asked += 1
            self._changed.notify()

    def close(self) -> None:
        """Once the last change is published."""
        with self._changed:
            self._is_closing = True
            self._changed.notify()
        self._thread.join()
        if self.error:
            raise ChronoglotError(f"Your edits are saved, but not published yet. {self.error}")

    def _work(self) -> None:
        while True:
            with self._changed:
                patience = _SECONDS_TO_A_RETRY if self.error else None
                self._changed.wait_for(lambda: self.is_behind or self._is_closing, patience)
                asked, is_last = self._asked, self._is_closing
            if self._tried < asked or self.error:
                self.error = self._attempt()
                self._tried = asked
            if is_last:
                return

    def _attempt(self) -> str:
        try:
            self._publish()
        except (ChronoglotError, OSError) as error:
            return str(error)
        except Exception as error:
            _log.exception("Unexpected %s: %s", type(error).__name__, error)
            return f"Unexpected {type(error).__name__}: {error}"
        return ""
