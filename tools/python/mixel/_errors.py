"""The library's errors and warnings, with remedies in Python's terms."""

from typing import TYPE_CHECKING

from . import _drivers

if TYPE_CHECKING:
    from ._result import Result


class Error(Exception):
    """The base of mixel's errors. `code` names the kind of cause, such as "empty_mask"."""

    def __init__(self, message: str, code: str = "error") -> None:
        super().__init__(message)
        self.code = code


class InputError(Error, ValueError):
    """An option, image or file that cannot be used."""


class DeviceError(Error, RuntimeError):
    """No usable OpenCL device, or one that failed."""


class OutputError(Error, OSError):
    """A result that could not be written. Earlier files are as they were."""


class QualityError(Error):
    """With strict=True, the verdict is "fail". `result` is there to look at or save."""

    def __init__(self, message: str, result: "Result | None" = None) -> None:
        super().__init__(message, "poor_result")
        self.result = result


class MixelWarning(UserWarning):
    """A reason to doubt a result. `code` names its kind, such as "not_converged"."""

    def __init__(self, message: str, code: str = "warning") -> None:
        super().__init__(message)
        self.code = code


_OWN_MASK = 'Pass a brain mask as mask=, or use mask="nonzero" to segment the image as it is.'
_OTHER_DEVICE = "See mixel.devices(), and choose another with device=."
_REMEDIES = {
    "choose_series": 'Choose with series=N, "number:N" or "name:GLOB".',
    "series_count": "Give series= a value for each DICOM folder.",
    "output_exists": "Choose another name, or overwrite with force=True.",
    "no_brain_found": _OWN_MASK,
    "corrections_misplaced": "Give corrections that were drawn on this scan's first image and were not resampled.",
    "unknown_correction": "Corrections may hold 0, 255 and the codes of a result's structures.",
    "corrections_need_atlas": 'Leave out atlas="none", priors= and classes=, or leave out the corrections.',
    "device_unfit": _OTHER_DEVICE,
    "device_failed": _OTHER_DEVICE,
    "device_too_small": _OTHER_DEVICE,
    "device_reset": "Try a lower chunk_ms= or memory_mb=.",
    "memory_cap": "Raise memory_mb=.",
    "out_of_device_memory": "Or set a lower cap on device memory with memory_mb=.",
}


def _with_remedy(code: str, message: str) -> str:
    if code == "no_device" and message.startswith("No OpenCL device was found"):
        failures = message.splitlines()[1:]
        advice = f"For a GPU, install its vendor's OpenCL driver. To run on the CPU: {_drivers.install_command()}"
        return "\n".join([f"No OpenCL device was found. {advice}", *failures])
    if code == "map_not_kept":
        return "The result lacks a map that is to be saved. Ask for it with save= when you segment."
    if code not in _REMEDIES:
        return message
    return message + ("\n" if "\n" in message else " " if message.endswith(".") else ". ") + _REMEDIES[code]


def from_library(kind: str, code: str, message: str) -> Error:
    """Called by _core for each error that the library throws."""
    kinds: dict[str, type[Error]] = {"input": InputError, "device": DeviceError, "output": OutputError}
    return kinds.get(kind, Error)(_with_remedy(code, message), code)
