"""Runs the library on a thread of its own, since Python hears Ctrl-C only between its own instructions."""

import functools
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from . import _core

_Value = TypeVar("_Value")

# A cancelled run stops within milliseconds, but a kernel build cannot, and is left to end by itself.
_PATIENCE_S = 1.0
# A signal that another thread receives does not wake this one.
_POLL_S = 0.05


class Work:
    """One call's cancelling, and its callbacks, which run on the caller's thread."""

    def __init__(self) -> None:
        self.cancel = _core.CancelToken()
        self._calls: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()

    def relay(self, callback: Callable[..., object] | None) -> Callable[..., None] | None:
        if callback is None:
            return None

        def post(*arguments: Any) -> None:
            self._calls.put(functools.partial(callback, *arguments))

        return post

    def run(self, task: Callable[[], _Value]) -> _Value:
        """Whatever interrupts the wait, a callback's exception too, cancels the task."""
        outcome: Future[_Value] = Future()

        def perform() -> None:
            try:
                outcome.set_result(task())
            except BaseException as error:
                outcome.set_exception(error)
            self._calls.put(None)

        thread = threading.Thread(target=perform, name="mixel", daemon=False)
        try:
            thread.start()
            while call := self._next_call():
                call()
        except BaseException:
            self.cancel.cancel()
            if thread.is_alive():
                thread.join(_PATIENCE_S)
            raise
        thread.join()
        return outcome.result()

    def _next_call(self) -> Callable[[], object] | None:
        while True:
            try:
                return self._calls.get(timeout=_POLL_S)
            except queue.Empty:
                pass
