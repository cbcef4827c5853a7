"""The library's settings, in a form that another process can repeat."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core

Step = tuple[str, tuple[Any, ...]]

_PLACEHOLDERS = {name: os.fsencode(placeholder).split(b"|") for name, placeholder, *_ in _core.options()}


class Settings(_core.Settings):
    """Keeps each call as a step. The steps have absolute paths, as they may be repeated in another folder."""

    def __init__(self, steps: Sequence[Step] = ()) -> None:
        super().__init__()
        self.steps: list[Step] = []
        self._lent: set[bytes] = set()
        for method, arguments in steps:
            getattr(self, method)(*arguments)

    def apply(self, name: str, text: bytes, /) -> None:
        super().apply(name, text)
        words = _PLACEHOLDERS[name]
        is_path = (b"FILE" in words or b"DIR" in words) and text not in words
        self.steps.append(("apply", (name, self._anchored(text) if is_path else text)))

    def add_image(self, path: bytes, /) -> None:
        super().add_image(path)
        self.steps.append(("add_image", (self._anchored(path),)))

    def lend(
        self, name: str, array: NDArray[Any], header: bytes | None, affine: Sequence[Sequence[float]] | None
    ) -> None:
        # An array that was unpickled in place may not be aligned.
        super().lend(name, np.require(array, requirements=["F", "A"]), header, affine)
        self._lent.add(name.encode())
        self.steps.append(("lend", (name, array, header, affine)))

    def spare(self, file: str) -> None:
        super().spare(file)
        self.steps.append(("spare", (file,)))

    def _anchored(self, path: bytes) -> bytes:
        return path if path in self._lent or not path else os.fsencode(Path(os.fsdecode(path)).absolute())
