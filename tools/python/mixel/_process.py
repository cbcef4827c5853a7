"""What belongs to one process. A fork copies none of the threads of a driver or an engine."""

import contextlib
import os
import weakref
from collections.abc import Iterator

from . import _core, _drivers
from ._errors import DeviceError

# Each mixel.Engine's device is kept here, so that neither a pickle nor a forked process takes it along.
open_engines: weakref.WeakKeyDictionary[object, _core.Engine] = weakref.WeakKeyDictionary()

_opencl_process: int | None = None


@contextlib.contextmanager
def using_opencl() -> Iterator[None]:
    """For a call that may load the drivers. Raises DeviceError where the call would wait for ever."""
    global _opencl_process
    if _opencl_process not in (None, os.getpid()):
        raise DeviceError(
            "This process was forked from one that had used OpenCL, which does not survive a fork. Start the workers "
            'with multiprocessing.get_context("spawn"), or use joblib or Dask.',
            "forked_process",
        )
    _opencl_process = os.getpid()
    with _drivers.shown_to_loader():
        yield


def _abandon_engines() -> None:
    for engine in open_engines.values():
        engine.abandon()
    open_engines.clear()


os.register_at_fork(after_in_child=_abandon_engines)
