"""A subject that stays on the device while it is corrected."""

import os
from collections.abc import Callable
from typing import NoReturn

import numpy as np

from . import _core, _options
from ._errors import DeviceError
from ._images import Image
from ._result import Result
from ._settings import Settings
from ._work import Work


class OpenAnalysis:
    """One subject, which can be fitted again without the networks and the registration. Engine.open() makes it.

    Corrections are a path, a nibabel image or an array on the first image's grid, as for segment(). Each call
    takes all of them, and not only those since the last call. The first call also finds and registers the brain.
    """

    def __init__(
        self,
        engine: _core.Engine,
        read: _core.Analysis,
        settings: Settings,
        judge: Callable[[_core.Analysis, Settings], Result],
    ) -> None:
        self._open = Work().run(lambda: _core.OpenSubject(engine, read))
        self._steps = settings.steps
        self._affine = np.array([*read.affine(), (0, 0, 0, 1)])
        self._judge = judge
        self._process = os.getpid()

    def refit(self, corrections: "Image | None" = None) -> Result:
        """What segment() gives with those corrections, to the bit. It raises and warns as segment() does."""
        return self._judge(*self._fit(corrections, is_preview=False))

    def preview(self, corrections: "Image | None") -> Result:
        """A quicker fit that goes on from the last refit(). It has no verdict, parcels or thickness."""
        analysis, settings = self._fit(corrections, is_preview=True)
        return Result(analysis, settings.steps)

    def __reduce__(self) -> NoReturn:
        raise TypeError("An OpenAnalysis lives on a device, so it cannot be pickled. Its results can.")

    def _fit(self, corrections: "Image | None", is_preview: bool) -> tuple[_core.Analysis, Settings]:
        if os.getpid() != self._process:
            raise DeviceError("An OpenAnalysis works only in the process that made it.", "forked_process")
        settings, work = Settings(self._steps), Work()
        # With the affine given, the first image need not be read again to place an array.
        _options.apply(settings, {"corrections": corrections}, self._affine)
        return work.run(lambda: self._open.fit(settings, is_preview, work.cancel)), settings
