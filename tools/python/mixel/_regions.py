"""PET, perfusion and diffusion maps, tabulated by the regions of a result."""

import csv
import logging
import os
import warnings
from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from . import _images, _options
from ._engine import Engine
from ._errors import InputError, MixelWarning
from ._images import Image
from ._result import Result
from ._settings import Settings
from ._work import Work


def _typed(row: dict[str, str]) -> dict[str, Any]:
    figures = {key: None if row[key] == "n/a" else float(row[key]) for key in ("volume_ml", "mean", "sd", "median")}
    return {**row, "code": int(row["code"]), **figures}


def regions(
    result: Result | str | os.PathLike[str],
    images: "Image | Sequence[Image]",
    affine: ArrayLike | None = None,
    *,
    align: str = "auto",
    relative_to: str | int | Sequence[str | int] = (),
    count_zeros: bool = False,
    series: Any = None,
    output: str | os.PathLike[str] | None = None,
    force: bool = False,
    engine: Engine | None = None,
) -> list[dict[str, Any]]:
    """Aligns maps to a result and tabulates them by structure and parcel, as `mixel regions` does.

    result
        What segment() returned, or the prefix of a saved result.
    images, affine
        One map or a list of them, each as segment() takes an image.
    output
        A name that ends in .tsv, to also write the table and the page that shows the alignment.
    engine
        An open engine to align on. The other keywords are the command's options.

    Returns the table's rows, which pandas.DataFrame() accepts. A value that the map does not show is None. A map that
    cannot be aligned is an InputError with the code "cannot_align".
    """
    settings, work = Settings(), Work()
    _options.apply(settings, {"align": align, "series": series, "force": force})
    for number, image in enumerate(images if isinstance(images, list | tuple) else [images], 1):
        if affine is None and _images.is_in_memory(image) and not hasattr(image, "dataobj"):
            raise InputError("An array needs affine=, the 4x4 matrix from its indices to mm in RAS.", "bad_geometry")
        settings.add_image(_images.lend(settings, image, f"image {number}", affine))
    names = [str(relative_to)] if isinstance(relative_to, str | int) else [str(name) for name in relative_to]
    analysis, prefix = (result._analysis, "") if isinstance(result, Result) else (None, result)
    # Only the alignment needs a device.
    opened = (engine or Engine("reference" if align == "none" else None))._engine
    table, notices = work.run(
        lambda: opened.run_regions(analysis, prefix, settings, names, count_zeros, output, work.cancel)
    )
    for code, message, is_warning in notices:
        if is_warning:
            warnings.warn(MixelWarning(message, code), stacklevel=2)
        else:
            logging.getLogger("mixel").info("%s", message)
    return [_typed(row) for row in csv.DictReader(table.splitlines(), delimiter="\t")]
