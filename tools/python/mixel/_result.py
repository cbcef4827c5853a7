"""A finished segmentation."""

import json
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _options
from ._errors import InputError
from ._settings import Settings, Step
from ._work import Work

if TYPE_CHECKING:
    from nibabel.nifti1 import Nifti1Image


class Result:
    """What segment() found.

    Its arrays are on the first image's grid, indexed as nibabel's. Each is made when it is first asked for, and is
    yours to change: save() does not look at it.

    It can be pickled, and so returned from a worker. A copy made that way reads the input files again when it is
    first saved or shown, so they must still be in place.
    """

    def __init__(self, analysis: _core.Analysis, steps: Sequence[Step]) -> None:
        self._analysis = analysis
        self._steps = steps
        self.stats: dict[str, Any] = json.loads(analysis.statistics())
        """The content of PREFIX_stats.json."""
        self.affine: NDArray[np.float64] = np.array([*analysis.affine(), (0, 0, 0, 1)], dtype=np.float64)
        """The 4x4 matrix from indices to mm in RAS."""

    @cached_property
    def labels(self) -> NDArray[np.uint8]:
        """0 outside the brain, 1 CSF, 2 GM, 3 WM, or as label_order= says."""
        labels = self._analysis.image("labels")
        values = [0, *(tissue["label"] for tissue in self.stats["classes"])]
        return labels if values == sorted(values) else np.array(values, np.uint8)[labels]

    @cached_property
    def fractions(self) -> dict[str, NDArray[np.float32]]:
        """By tissue: its share of each voxel. The shares sum to 1 in the brain."""
        return self._by_tissue(self._analysis.fractions())

    @cached_property
    def structures(self) -> NDArray[np.uint8] | None:
        """FreeSurfer's codes, which structure_names explains. None without an atlas, or where it did not fit."""
        return self._analysis.image("structures")

    @cached_property
    def structure_names(self) -> dict[int, str]:
        """By code, for structures and parcels."""
        return self._analysis.structure_names()

    @cached_property
    def lesions(self) -> NDArray[np.uint8] | None:
        """1 in a lesion. None if none were looked for or given."""
        return self._analysis.image("lesions")

    @cached_property
    def lesion_probability(self) -> NDArray[np.float32] | None:
        """Of each voxel being in a lesion. None where `lesions` is."""
        return self._analysis.image("lesion_probability")

    @cached_property
    def unexplained(self) -> NDArray[np.uint8] | None:
        """1 in a tumour, an infarct or a cavity, which no volume counts as tissue. None if none was found."""
        return self._analysis.image("unexplained")

    @cached_property
    def parcels(self) -> NDArray[np.uint16] | None:
        """With save="parcels" or "thickness": the structures, with the cortex in DKT regions."""
        return self._analysis.image("parcels")

    @cached_property
    def thickness(self) -> NDArray[np.float32] | None:
        """With save="thickness": in mm in the cerebral cortex, else 0. None if the scan cannot give it."""
        return self._analysis.image("thickness")

    @cached_property
    def filled(self) -> NDArray[np.float32] | None:
        """With save="filled": the first image, with its lesions painted as white matter."""
        return self._analysis.image("filled")

    @cached_property
    def posteriors(self) -> dict[str, NDArray[np.float32]]:
        """With save="posteriors", by tissue: the probability that it is the voxel's main one."""
        return self._by_tissue(self._analysis.posteriors())

    @cached_property
    def bias(self) -> list[NDArray[np.float32]]:
        """With save="bias", one a channel: image = corrected x bias."""
        return self._analysis.bias()

    @cached_property
    def corrected(self) -> list[NDArray[np.float32]]:
        """With save="corrected", one a channel: the brain without its bias field."""
        return self._analysis.corrected()

    @property
    def volumes_ml(self) -> dict[str, float]:
        """By tissue: the sum of its fractions."""
        return self.stats["volumes_ml"]

    @property
    def structures_ml(self) -> dict[str, float]:
        """By FreeSurfer's name, such as "Left-Hippocampus"."""
        return self.stats["structures_ml"]

    @property
    def parcels_ml(self) -> dict[str, float]:
        """With the parcels: by name, such as "ctx-lh-insula"."""
        return self.stats.get("parcels_ml", {})

    @property
    def lobes_ml(self) -> dict[str, float]:
        """With the parcels: the cortex of each lobe, such as "Left-Frontal"."""
        return self.stats.get("lobes_ml", {})

    @property
    def thickness_mm(self) -> dict[str, float | None] | None:
        """By name: "mean", "left", "right", each lobe and each region. None where `thickness` is."""
        return self.stats.get("thickness_mm")

    @property
    def verdict(self) -> str | None:
        """One of "pass", "check" and "fail". stats["quality"] has the reasons."""
        quality = self.stats["quality"]
        return quality and quality["verdict"]

    def to_nibabel(self, array: NDArray[Any] | None = None) -> "Nifti1Image":
        """The labels, or another array on their grid, as an image."""
        import nibabel

        image = nibabel.Nifti1Image(self.labels if array is None else array, self.affine)
        image.header.set_xyzt_units("mm")
        return image

    @_options.documented("output")
    def save(self, prefix: str | os.PathLike[str], **options: Any) -> list[Path]:
        """Writes the command's files, all or none, and returns their paths. "out/sub-01" gives out/sub-01_dseg.nii.gz.

        The options add to those given to segment(). A map that takes work, such as save="mni", must have been
        asked for there. Raises InputError if a file exists, and OutputError if one cannot be written.
        """
        _options.check_names(options, ["output"])
        self._read_inputs_again()
        settings = self._analysis.settings()
        _options.apply(settings, options)
        work = Work()
        return [path for path in work.run(lambda: self._analysis.save(settings, prefix, work.cancel)) if path.exists()]

    def _read_inputs_again(self) -> None:
        """A pickle holds the result alone, but the files and the pictures also need the images and their headers."""
        if self._analysis.has_inputs():
            return
        work = Work()
        try:
            settings = Settings(self._steps)
            analysis = work.run(lambda: _core.Analysis(settings, work.cancel))
            analysis.take_outcome(self._analysis)
        except InputError as error:
            lead = "A result that was pickled needs its input files to be saved or shown."
            raise InputError(f"{lead} {str(error)[:1].upper()}{str(error)[1:]}", error.code) from None
        self._analysis = analysis

    def _by_tissue(self, maps: list[NDArray[np.float32]]) -> dict[str, NDArray[np.float32]]:
        return dict(zip((tissue["name"] for tissue in self.stats["classes"]), maps, strict=False))

    def __repr__(self) -> str:
        volumes = ", ".join(f"{name} {ml:.1f} ml" for name, ml in self.volumes_ml.items())
        return f"<mixel.Result: {volumes}; verdict {self.verdict}>"

    def _repr_html_(self) -> str | None:
        from . import _notebook

        try:
            self._read_inputs_again()
        except InputError:
            return None  # The notebook then shows the text.
        scan, labels = self._analysis.image("scan"), self._analysis.image("labels")
        return _notebook.summary_html(self.stats, _notebook.three_planes(scan, labels, self.affine))
