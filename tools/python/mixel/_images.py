"""Paths, nibabel images and arrays as the library's inputs."""

import os
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import InputError

if TYPE_CHECKING:
    from nibabel.spatialimages import SpatialImage

Image: TypeAlias = "str | os.PathLike[str] | SpatialImage | NDArray[Any]"

_ENGINE_TYPES = {np.dtype(name) for name in ("u1", "i1", "u2", "i2", "u4", "i4", "f4", "f8")}
# Where an MGH header says whether it holds a geometry.
_MGH_PLACED_OFFSET = 28


def is_path(value: object) -> bool:
    return isinstance(value, str | bytes | os.PathLike)


def is_in_memory(value: object) -> bool:
    return hasattr(value, "dataobj") or (hasattr(value, "__array__") and not isinstance(value, np.generic))


def encoded(text: Any) -> bytes:
    data = os.fsencode(text)
    if b"\0" in data:
        raise InputError(f"{text!r} holds a null character.", "bad_setting")
    return data


def engine_array(values: ArrayLike, role: str) -> NDArray[Any]:
    """Three axes in Fortran order, of a type that the engine reads. It is no copy if `values` is that already."""
    array = np.asanyarray(values)
    if array.dtype.kind not in "biuf":
        raise InputError(f"The {role} has voxels of type {array.dtype}. Give real numbers.", "unsupported_voxels")
    if array.ndim < 2 or array.size == 0 or any(extent > 1 for extent in array.shape[3:]):
        raise InputError(
            f"The {role} has the shape {array.shape}. Give one volume, or a list of volumes for several channels.",
            "bad_shape",
        )
    if np.ma.is_masked(array):
        array = np.ma.filled(array.astype(np.float64), np.nan)
    array = np.asarray(array).reshape((*array.shape, 1)[:3])
    if array.dtype.kind == "b":
        array = array.view(np.uint8)
    dtype = array.dtype.newbyteorder("=")
    if dtype not in _ENGINE_TYPES:
        dtype = np.dtype(np.float32 if dtype.itemsize == 2 else np.float64)
    if array.dtype == dtype and array.flags.f_contiguous and array.flags.aligned:
        return array
    copy = np.empty(array.shape, dtype, order="F")
    for row in range(array.shape[1]):
        copy[:, row] = array[:, row].copy()  # A compact plane stays in the cache as it is transposed.
    return copy


def _affine_rows(affine: ArrayLike) -> list[list[float]]:
    matrix = np.asarray(affine, dtype=np.float64)
    if matrix.shape != (4, 4) or not np.allclose(matrix[3], (0, 0, 0, 1)):
        raise InputError("An affine is a 4x4 matrix whose last row is 0, 0, 0, 1.", "bad_geometry")
    return [list(row) for row in matrix[:3]]


def _nibabel_voxels(image: Any) -> ArrayLike:
    source = image.dataobj
    voxels = np.asanyarray(source)
    slope, intercept = getattr(source, "slope", 1), getattr(source, "inter", 0)
    if np.ndim(slope) == 0 and intercept != 0 and source.dtype.kind in "iu":
        # As in the library's reader: rounding in the two factors must not turn a background of 0 into tissue.
        rounding = min(2 * float(np.finfo(np.float32).eps) * abs(intercept), abs(slope) / 4)
        voxels[np.abs(voxels) < rounding] = 0
    return voxels


def _is_unplaced_mgh_file(image: Any) -> bool:
    """nibabel makes up a place for such a file and marks it as good, so only the file can tell."""
    import nibabel

    if not isinstance(image, nibabel.MGHImage) or not nibabel.is_proxy(image.dataobj):
        return False
    if not np.allclose(image.affine, image.header.get_affine()):
        return False
    with nibabel.openers.ImageOpener(image.dataobj.file_like) as file:
        file.seek(_MGH_PLACED_OFFSET)
        return int.from_bytes(file.read(2), "big", signed=True) <= 0


def _has_invented_analyze_affine(image: Any) -> bool:
    """It is a true one only if the user gave it, or if it comes from SPM's .mat file."""
    if image.affine is None:
        return True
    if "mat" in image.file_map and os.path.exists(image.file_map["mat"].filename or ""):
        return False
    # In nibabel 5.5, each call of get_best_affine() moves the header's origin, so a file's axes must suffice.
    axes = slice(3 if image.get_filename() else 4)
    return np.allclose(image.affine[:, axes], image.header.copy().get_best_affine()[:, axes])


def _header(image: Any) -> bytes | None:
    """A NIfTI or Analyze header that places the image as its file would be placed, or None to use its affine.

    nibabel invents an affine where a file states no orientation. The library must not take that for a true one.
    """
    import nibabel

    if isinstance(image, nibabel.Nifti1Pair):
        return type(image)(image.dataobj, image.affine, image.header).header.binaryblock
    if isinstance(image, nibabel.AnalyzeImage):
        return image.header.binaryblock if _has_invented_analyze_affine(image) else None
    if image.affine is None:
        zooms = image.header.get_zooms()
    elif _is_unplaced_mgh_file(image):
        zooms = (0, 0, 0)
    else:
        return None
    unplaced = nibabel.Nifti1Header()
    unplaced.set_data_shape(image.shape)
    unplaced["pixdim"][1:4] = (*zooms, 1)[:3]
    return unplaced.binaryblock


def lend(settings: _core.Settings, image: Any, role: str, affine: ArrayLike | None) -> bytes:
    """The name under which the library finds the image. An array without `affine` is on the first image's grid."""
    if is_path(image):
        return encoded(image)
    if not is_in_memory(image):
        raise TypeError(f"The {role} must be a path, a nibabel image or an array, not {type(image).__name__}.")
    header = None
    if hasattr(image, "dataobj"):
        if file := image.get_filename():
            settings.spare(os.path.abspath(file))
        header, affine = _header(image), image.affine
        image = _nibabel_voxels(image)
    name = f"({role} in memory)"
    settings.lend(name, engine_array(image, role), header, None if affine is None else _affine_rows(affine))
    return name.encode()
