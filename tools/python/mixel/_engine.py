"""Devices, engines and the call that segments."""

import contextlib
import datetime
import logging
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _images, _options, _process
from ._change import Change
from ._errors import InputError, MixelWarning, QualityError
from ._images import Image
from ._open import OpenAnalysis
from ._result import Result
from ._settings import Settings, Step
from ._work import Work

__version__ = _core.version()
_log = logging.getLogger("mixel")


@dataclass(frozen=True)
class Device:
    """An OpenCL device. `type` is "gpu", "cpu", "other" or "reference"; `reason` says why it is usable or not."""

    index: int
    type: str
    name: str
    vendor: str
    driver: str
    platform: str
    memory_bytes: int
    usable: bool = True
    reason: str = "it is open"


class Progress(NamedTuple):
    """How far a run is. `done` is an estimate that rises from 0 to 1."""

    stage: str
    round: int
    done: float


def devices() -> list[Device]:
    """Finds every OpenCL device, and runs a self-test on each. Any of them may be given as device=."""
    with _process.using_opencl():
        return [Device(*fields, usable, reason) for fields, usable, reason in Work().run(_core.devices)]


def _device_named(device: str | int | Device | None) -> str | int | None:
    if isinstance(device, Device):
        return "reference" if device.type == "reference" else device.index
    return os.environ.get("MIXEL_DEVICE") if device is None else device


def _device_settings(options: Mapping[str, Any]) -> Settings:
    settings = Settings()
    _options.apply(settings, {**options, "device": _device_named(options.get("device"))})
    return settings


def _by_group(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those of the device, and the others."""
    _options.check_names(options, ["input", "model", "device", "output"])
    of_device = {keyword: value for keyword, value in options.items() if _options.OPTIONS[keyword].group == "device"}
    return of_device, {keyword: value for keyword, value in options.items() if keyword not in of_device}


def _read(settings: Settings, images: Any, affine: ArrayLike | None, options: Mapping[str, Any]) -> _core.Analysis:
    channels = list(images) if isinstance(images, list | tuple) else [images]
    if not channels:
        raise InputError("There is no image to segment.", "no_image")
    is_array = [_images.is_in_memory(each) and not hasattr(each, "dataobj") for each in channels]
    if affine is None and is_array[0]:
        raise InputError("An array needs affine=, the 4x4 matrix from its indices to mm in RAS.", "bad_geometry")
    if affine is not None and not any(is_array):
        raise InputError("affine= is for arrays; a file or a nibabel image has its own.", "bad_geometry")
    # An array may take the first image's grid, which `series` has a say in.
    arrays = {keyword: value for keyword, value in options.items() if _options.holds_image(value)}
    _options.apply(settings, {keyword: value for keyword, value in options.items() if keyword not in arrays})
    for number, image in enumerate(channels, 1):
        settings.add_image(_images.lend(settings, image, f"image {number}", affine))
    _options.apply(settings, arrays)
    work = Work()
    return work.run(lambda: _core.Analysis(settings, work.cancel))


def _warn(message: str, code: str) -> None:
    """For a function that a public one calls, so that the warning names the user's line."""
    warnings.warn(MixelWarning(message, code), stacklevel=4)


def _judged(analysis: _core.Analysis, settings: Settings) -> Result:
    result = Result(analysis, settings.steps)
    notices = result.stats["notices"]
    for note in result.stats["notes"]:
        _log.info("%s", note)
    for notice in notices:
        if notice["level"] != "note":
            _warn(notice["message"], notice["code"])
    reasons = result.stats["quality"]["reasons"] if result.verdict in ("check", "fail") else []
    for reason in reasons:
        if all(reason["message"] != notice["message"] for notice in notices):
            _warn(reason["message"], reason["code"])
    if result.verdict == "fail" and settings.strict:
        raise QualityError(" ".join(['The verdict is "fail".', *(reason["message"] for reason in reasons)]), result)
    return result


def _read_visits(
    steps: Sequence[Step], visits: Sequence[Any], affine: ArrayLike | None, options: Mapping[str, Any]
) -> list[tuple[_core.Analysis, Settings]]:
    if not isinstance(visits, list | tuple) or len(visits) < 2:
        raise InputError("Change is measured over a list of at least two visits.", "visit_count")
    for keyword, words in (("mask", ("auto", "nonzero")), ("lesions", ("auto", "none")), ("corrections", ())):
        if (value := options.get(keyword)) is not None and not (isinstance(value, str) and value in words):
            raise InputError(f"An image as {keyword}= belongs to one scan, and cannot serve several.", "not_for_visits")
    each = [Settings(steps) for _ in visits]
    return [(_read(settings, images, affine, options), settings) for settings, images in zip(each, visits, strict=True)]


def _days(dates: Sequence[str | datetime.date] | None, visits: int) -> list[int]:
    if dates is not None and len(dates) != visits:
        raise InputError(f"dates= needs one date for each of the {visits} visits.", "bad_date")
    texts = [date if isinstance(date, str) else date.strftime("%Y-%m-%d") for date in (() if dates is None else dates)]
    return [_core.parse_date(text) for text in texts]


def _judged_change(joint: _core.JointAnalysis, read: Sequence[tuple[_core.Analysis, Settings]]) -> Change:
    measured = Change(joint, [Result(analysis, settings.steps) for analysis, settings in read], read[0][1])
    for note in measured.stats["notes"]:
        _log.info("%s", note["message"])
    for reason in measured.stats["reasons"]:
        _warn(reason["message"], reason["code"])
    failed = [visit for visit in measured.visits if visit.verdict == "fail"]
    if failed and read[0][1].strict:
        reasons = [reason["message"] for reason in measured.stats["reasons"]]
        raise QualityError(" ".join(['The verdict is "fail".', *reasons]), failed[0])
    return measured


class Engine:
    """An open device with its built kernels. Reuse it for many scans.

    Any thread may call it. Calls on one engine take turns; for two at once, open two. A copy that is pickled, or
    inherited by a forked process, opens its own device when it is first used.
    """

    @_options.documented("device")
    def __init__(self, device: str | int | Device | None = None, **options: Any) -> None:
        """Opens the device. Raises DeviceError if none works, and InputError if there is no such device."""
        _options.check_names(options, ["device"])
        self._steps = _device_settings({**options, "device": device}).steps
        self._is_reference = _device_named(device) == "reference"
        self._pass_on_notices()  # This opens the device.

    @property
    def _engine(self) -> _core.Engine:
        if self not in _process.open_engines:
            settings = Settings(self._steps)
            with contextlib.nullcontext() if self._is_reference else _process.using_opencl():
                _process.open_engines.setdefault(self, Work().run(lambda: _core.Engine(settings)))
        return _process.open_engines[self]

    @property
    def device(self) -> Device:
        """The device that was opened."""
        return Device(*self._engine.device())

    def __repr__(self) -> str:
        return f"<mixel.Engine on {self.device.name}>"

    @_options.documented("input", "model", "output")
    def segment(
        self,
        images: "Image | Sequence[Image]",
        affine: ArrayLike | None = None,
        *,
        on_progress: Callable[[Progress], object] | None = None,
        on_preview: Callable[[NDArray[np.uint8]], object] | None = None,
        **options: Any,
    ) -> Result:
        """As mixel.segment(), on this engine's device."""
        _options.check_names(options, ["input", "model", "output"])
        settings = Settings(self._steps)
        analysis = _read(settings, images, affine, options)
        self._run(analysis, on_progress, on_preview)
        return _judged(analysis, settings)

    @_options.documented("input", "model", "output")
    def open(self, images: "Image | Sequence[Image]", affine: ArrayLike | None = None, **options: Any) -> OpenAnalysis:
        """Reads what segment() takes, to be fitted again and again as it is corrected."""
        _options.check_names(options, ["input", "model", "output"])
        if options.get("corrections") is not None:
            raise TypeError("The option 'corrections' belongs to refit() and preview().")
        settings = Settings(self._steps)
        read = _read(settings, images, affine, options)
        return OpenAnalysis(self._engine, read, settings, _judged)

    @_options.documented("input", "model", "output")
    def change(
        self,
        visits: "Sequence[Image | Sequence[Image]]",
        affine: ArrayLike | None = None,
        *,
        dates: Sequence[str | datetime.date] | None = None,
        on_progress: Callable[[Progress], object] | None = None,
        **options: Any,
    ) -> Change:
        """As mixel.change(), on this engine's device."""
        _options.check_names(options, ["input", "model", "output"])
        read = _read_visits(self._steps, visits, affine, options)
        return _judged_change(self._run_jointly(read, _days(dates, len(read)), on_progress), read)

    def _run_jointly(
        self,
        read: Sequence[tuple[_core.Analysis, Settings]],
        days: Sequence[int],
        on_progress: Callable[[Progress], object] | None,
    ) -> _core.JointAnalysis:
        engine, work = self._engine, Work()
        progress = work.relay(None if on_progress is None else lambda *fields: on_progress(Progress(*fields)))
        joint = work.run(lambda: engine.run_jointly([analysis for analysis, _ in read], days, work.cancel, progress))
        self._pass_on_notices()
        return joint

    def _run(
        self,
        analysis: _core.Analysis,
        on_progress: Callable[[Progress], object] | None,
        on_preview: Callable[[NDArray[np.uint8]], object] | None,
    ) -> None:
        engine, work = self._engine, Work()
        progress = work.relay(None if on_progress is None else lambda *fields: on_progress(Progress(*fields)))
        work.run(lambda: engine.run(analysis, work.cancel, progress, work.relay(on_preview)))
        self._pass_on_notices()

    def _pass_on_notices(self) -> None:
        for notice in self._engine.take_notices():
            if notice.startswith("warning: "):
                _warn(notice.removeprefix("warning: "), "device_passed_over")
            else:
                _log.info("%s", notice)


@_options.documented("input", "model", "device", "output")
def segment(
    images: "Image | Sequence[Image]",
    affine: ArrayLike | None = None,
    *,
    on_progress: Callable[[Progress], object] | None = None,
    on_preview: Callable[[NDArray[np.uint8]], object] | None = None,
    **options: Any,
) -> Result:
    """Segments one subject, as `mixel segment` does. It opens the device each time; an Engine keeps it open.

    images
        A file, a DICOM folder, a nibabel image or an array; or a list of up to 4, the channels of one head.
        A mask, lesions, corrections and priors may be any of these too. An array is read in place where its
        layout allows, so leave it unchanged until the call returns, and until the result is saved or shown.
    affine
        For arrays among the images: the 4x4 matrix from their indices to mm in RAS, as nibabel's. Any other
        array lies on the first image's grid.
    on_progress, on_preview
        Called on the caller's thread: with a Progress, and with the labels after each round (1 CSF, 2 GM,
        3 WM). An exception from either cancels the run, as Ctrl-C does.

    Raises InputError or DeviceError, and QualityError where strict=True would make the command exit with 5.
    Each reason to doubt the result is a MixelWarning.
    """
    of_device, others = _by_group(options)
    # Bad input shows before the device, which may be slow, is opened.
    settings = _device_settings(of_device)
    analysis = _read(settings, images, affine, others)
    Engine(**of_device)._run(analysis, on_progress, on_preview)
    return _judged(analysis, settings)


@_options.documented("input", "model", "device", "output")
def change(
    visits: "Sequence[Image | Sequence[Image]]",
    affine: ArrayLike | None = None,
    *,
    dates: Sequence[str | datetime.date] | None = None,
    on_progress: Callable[[Progress], object] | None = None,
    **options: Any,
) -> Change:
    """Measures what changed between one person's visits, as `mixel change` does.

    visits
        2 to 12 of them, the earliest first. Each is what segment() takes as its images, and the options apply to each.
    dates
        One for each visit, such as "2023-05-02", for the change per year. Without them, DICOM's dates are used.

    It raises and warns as segment() does. Scans of two people are an InputError with the code "not_one_person".
    """
    of_device, others = _by_group(options)
    read = _read_visits(_device_settings(of_device).steps, visits, affine, others)
    days = _days(dates, len(read))
    return _judged_change(Engine(**of_device)._run_jointly(read, days, on_progress), read)
