"""Segments brain MRI into tissues, structures and lesions, on any OpenCL device.

import mixel
result = mixel.segment("t1.nii.gz")
result.save("out/sub-01")
"""

import importlib

__all__ = [
    "Change",
    "Device",
    "DeviceError",
    "Engine",
    "Error",
    "InputError",
    "MixelWarning",
    "OpenAnalysis",
    "OutputError",
    "Progress",
    "QualityError",
    "Result",
    "__version__",
    "change",
    "devices",
    "regions",
    "segment",
]

# The names load on first use, so that the `mixel` command does not wait for NumPy, nor for typing.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._change import Change
    from ._engine import Device, Engine, Progress, __version__, change, devices, segment
    from ._errors import DeviceError, Error, InputError, MixelWarning, OutputError, QualityError
    from ._open import OpenAnalysis
    from ._regions import regions
    from ._result import Result
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'mixel' has no attribute '{name}'")
        modules = [
            importlib.import_module(module, __name__) for module in ("._errors", "._result", "._engine", "._regions")
        ]
        return next(getattr(module, name) for module in modules if hasattr(module, name))

    def __dir__() -> list[str]:
        return __all__
