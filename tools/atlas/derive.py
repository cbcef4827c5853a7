#!/usr/bin/env python3
"""Derives mixel's built-in atlas from MNI152NLin2009cSym and CerebrA. docs/anatomy.md describes the files."""

import argparse
import gzip
import shutil
from pathlib import Path

import nibabel
import numpy as np
import regions
from numpy.typing import NDArray
from regions import numbers_of
from scipy import ndimage

Map = NDArray[np.float32]
Mask = NDArray[np.bool_]
Labels = NDArray[np.uint8]

# The corners of the grids, in mm.
BRAIN_BOX = np.array([[-78, -114, -78], [78, 81, 87]])
HEAD_BOX = np.array([[-96, -132, -78], [96, 96, 114]])
NUCLEI = ("Thalamus", "Putamen", "Pallidum", "Caudate")
# Priors are weights against the cortex's 1. Beside it, CSF and WM are a little less likely, as most of a voxel that
# lies between two tissues in a real scan is cortex. A nucleus's Gaussian is close to its neighbours', so its weight
# sets its size; a steep edge keeps that close to the atlas's.
CSF_WEIGHT, WM_WEIGHT, STEEPNESS = 0.4, 0.55, 3
WEIGHTS = {"Thalamus": 0.8, "Putamen": 0.12, "Pallidum": 0.3, "Caudate": 0.15}
VENTRICLES = ("Lateral-Ventricle", "Inf-Lat-Vent", "3rd-Ventricle", "4th-Ventricle")
SMALL_GREY = ("Hippocampus", "Amygdala", "Accumbens-area")
PARCEL_SMOOTHING_MM = 1.5
CORTEX = ("Cerebral-Cortex", "Cerebellum-Cortex")


def blurred(values: Map | Mask, sigma_mm: float) -> Map:
    return ndimage.gaussian_filter(values.astype(np.float32), sigma_mm)


def distance_to(mask: Mask) -> Map:
    return ndimage.distance_transform_edt(~mask).astype(np.float32)


def ramp(values: Map, start: float, end: float) -> Map:
    return np.clip((values - start) / (end - start), 0, 1)


def nearest(seeds: Labels) -> Labels:
    return seeds[tuple(ndimage.distance_transform_edt(seeds == 0, return_distances=False, return_indices=True))]


class Source:
    """The published maps, all symmetric and on one grid of 1 mm."""

    def __init__(self, folder: Path) -> None:
        def read(name: str) -> Map:
            return nibabel.load(folder / f"{name}.nii.gz").get_fdata(dtype=np.float32)

        self.origin = nibabel.load(folder / "t1.nii.gz").affine[:3, 3]
        self.t1, self.t2, self.gm, self.wm = read("t1"), read("t2"), read("gm"), read("wm")
        self.mask = read("mask") > 0.5
        cerebra = read("cerebra").astype(int)
        region_of = np.zeros(52, np.uint8)
        for number, region in enumerate(regions.REGIONS, 1):
            region_of[list(region.cerebra)] = number
        self.labels = region_of[np.where(cerebra > 51, cerebra - 51, cerebra)]
        self.close_lentiform_nucleus()

        # 0 for CSF, 1 for GM and 2 for WM, and linear in the T1 between and above them.
        pure = (self.where("Lateral-Ventricle"), self.gm > 0.9, self.wm > 0.95)
        csf, gm, wm = (float(np.median(self.t1[voxels])) for voxels in pure)
        self.tissue = np.interp(self.t1, [csf, gm, 2 * wm - gm], [0, 1, 3]).astype(np.float32) * self.mask
        unlabelled = (self.labels == 0) & self.mask
        self.labels[unlabelled & (self.wm > 0.5)] = numbers_of("Cerebral-White-Matter")[0]
        self.labels[unlabelled & (self.tissue < 0.5)] = numbers_of("CSF")[0]

    def where(self, *names: str) -> Mask:
        return np.isin(self.labels, numbers_of(*names))

    def close_lentiform_nucleus(self) -> None:
        """CerebrA leaves a ragged gap between putamen and pallidum, where only a thin lamina lies."""
        both = self.where("Putamen", "Pallidum")
        closed = distance_to(distance_to(both) > 4) > 4
        beside_pallidum = distance_to(self.where("Pallidum")) <= 3
        self.labels[closed & beside_pallidum & (self.labels == 0)] = numbers_of("Pallidum")[0]

    def only(self, *names: str) -> Labels:
        return self.labels * self.where(*names)

    def cores(self, depth_mm: float, *names: str) -> Labels:
        return self.only(*names) * (distance_to(~self.where(*names)) > depth_mm)


def priors(source: Source) -> dict[str, Map]:
    """In and near the cortex they are the same everywhere, since no registration follows its folds."""
    maps = {name.lower(): blurred(source.where(name), 1) ** STEEPNESS * WEIGHTS[name] for name in NUCLEI}
    in_nuclei = np.minimum(sum(blurred(source.where(name), 1) for name in NUCLEI), 1)
    free = (1 - in_nuclei) ** STEEPNESS
    ventricles = source.where(*VENTRICLES)
    to_ventricle = distance_to(ventricles)
    to_cortex = distance_to(source.where(*CORTEX))
    small_grey = blurred(source.where(*SMALL_GREY), 1)
    in_ventricle = blurred(source.where("Lateral-Ventricle"), 1)
    to_deep = np.minimum(
        distance_to(source.where("Lateral-Ventricle", "4th-Ventricle")), distance_to(source.where(*NUCLEI))
    )
    in_stem = blurred(source.where("Brain-Stem", "Cerebellum-White-Matter"), 1.5)
    stem = ramp(in_stem, 0.2, 0.6)

    near_cortex = np.maximum(ramp(to_cortex, 9, 4) * ramp(to_deep, 1.5, 5), ramp(to_cortex, 2, 0))
    diencephalon = blurred(source.where("VentralDC"), 1)
    gm = np.maximum.reduce([near_cortex * (1 - in_stem), 0.4 * in_stem, ramp(small_grey, 0, 0.3), 0.7 * diencephalon])
    maps["gm"] = free * np.maximum(gm, 0.1) * (1 - 0.9 * in_ventricle)
    maps["stem"] = free * stem
    maps["wm"] = WM_WEIGHT * free * (1 - stem) * (1 - 0.98 * in_ventricle) * (1 - 0.5 * small_grey)
    # White matter that is plain to see stays so inside a nucleus.
    maps["wm"] = np.maximum(maps["wm"], 0.01 * in_nuclei)
    near_fluid = np.maximum(
        CSF_WEIGHT * np.maximum(ramp(distance_to(source.where("CSF", *CORTEX)), 9, 4), ramp(to_ventricle, 8, 3)),
        ramp(blurred(ventricles, 1), 0, 0.3),
    )
    maps["csf"] = np.maximum(near_fluid * (1 - in_nuclei), 0.02)
    walls = ramp(distance_to(source.where("Lateral-Ventricle")), 6, 2)
    maps["wall"] = free * walls * (1 - ramp(small_grey, 0, 0.5)) * ramp(to_cortex, 0, 2)
    # Some places are bright on any FLAIR: the septum, the hippocampi and the lining of the ventricles.
    to_midline = np.abs(np.arange(source.t1.shape[0], dtype=np.float32) + source.origin[0])[:, None, None]
    septum = ramp(to_midline, 6, 3) * ramp(to_ventricle, 5, 3)
    clear = (1 - septum) * ramp(distance_to(source.where(*SMALL_GREY, "3rd-Ventricle")), 1, 4) * (1 - 0.4 * in_stem)
    maps["lesion"] = free * clear * ramp(blurred(source.wm, 1), 0.3, 0.8) * (1 - in_ventricle)
    return maps


def with_smooth_parcels(grey: Labels) -> Labels:
    """CerebrA's borders follow the template's own small folds, which nobody else has."""
    parcels = [number for number, region in enumerate(regions.REGIONS, 1) if region.parcel]
    smooth, most = grey.copy(), np.zeros(grey.shape, np.float32)
    in_parcel = np.isin(grey, parcels)
    for number in parcels:
        share = blurred(grey == number, PARCEL_SMOOTHING_MM) * in_parcel
        smooth[share > most] = number
        most = np.maximum(most, share)
    return smooth


def territories(source: Source) -> dict[str, Labels]:
    """For each tissue, the region that a voxel of it belongs to."""
    choroid = source.cores(1, "Lateral-Ventricle")
    stem = ("Brain-Stem", "VentralDC")
    white = source.only("Cerebral-White-Matter", "Cerebellum-White-Matter", *stem)
    white[source.where("Cerebellum-Cortex")] = numbers_of("Cerebellum-White-Matter")[0]
    white[source.where("Cerebral-Cortex")] = numbers_of("Cerebral-White-Matter")[0]
    fluid = source.only("CSF", *VENTRICLES)
    fluid[source.where(*CORTEX, "Putamen", "Pallidum")] = numbers_of("CSF")[0]
    fluid[source.cores(1, "Thalamus") > 0] = numbers_of("Thalamus")[0]
    grey = source.only(*CORTEX, *NUCLEI, *stem) + choroid
    far_from_grey = source.where("Cerebral-White-Matter") & (distance_to(grey > 0) > 6)
    grey[far_from_grey] = numbers_of("Cerebral-White-Matter")[0]
    grey = nearest(grey)
    # Grey matter goes on beyond these with no edge to see, so they get no more than the atlas draws.
    for name in SMALL_GREY:
        least = 0.5 if name == "Amygdala" else 0.25
        grey[blurred(source.where(name), 1) > least] = numbers_of(name)[0]
    return {
        "csf": nearest(fluid),
        "gm": with_smooth_parcels(grey),
        "wm": nearest(white + choroid + source.cores(2, "Hippocampus", "Amygdala")),
    }


def head(source: Source) -> dict[str, Map]:
    """A head of any contrast is close to some weighted sum of these."""
    outside = ~source.mask
    wm = np.clip(source.tissue - 1, 0, 1)
    csf = np.where(source.mask, np.clip(1 - source.tissue, 0, 1), 0)
    return {
        "csf": csf,
        "gm": source.mask - csf - wm,
        "wm": wm,
        "outer_t1": outside * source.t1 / source.t1.max(),
        "outer_t2": outside * source.t2 / source.t2.max(),
    }


def write(path: Path, source: Source, values: Map | Labels, box: NDArray[np.int_], spacing_mm: float) -> None:
    """As bytes. Labels keep the source's spacing; the rest are averaged over the new voxels."""
    shape = tuple(int(extent / spacing_mm) + 1 for extent in box[1] - box[0])
    if spacing_mm > 2:
        values = ndimage.uniform_filter(values.astype(np.float32), int(spacing_mm), mode="nearest")
    sampled = ndimage.affine_transform(
        values.astype(np.float32), [spacing_mm] * 3, box[0] - source.origin, shape, order=1, mode="nearest"
    )
    affine = nibabel.affines.from_matvec(np.eye(3) * spacing_mm, box[0])
    image = nibabel.Nifti1Image(np.rint(sampled).clip(0, 255).astype(np.uint8), affine)
    image.header.set_xyzt_units("mm")
    image.set_sform(affine, "mni")
    image.set_qform(affine, "mni")
    path.write_bytes(gzip.compress(image.to_bytes(), mtime=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="has t1, t2, mask, gm, wm and cerebra.nii.gz, and COPYING")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    source, output = Source(arguments.source), arguments.output
    output.mkdir(parents=True, exist_ok=True)

    write(output / "template.nii.gz", source, 100 * source.tissue, BRAIN_BOX, 1.5)
    for name, prior in priors(source).items():
        write(output / f"prior_{name}.nii.gz", source, 255 * prior, BRAIN_BOX, 1.5)
    for name, labels in territories(source).items():
        write(output / f"regions_{name}.nii.gz", source, labels, BRAIN_BOX, 1)
    for name, part in head(source).items():
        write(output / f"head_{name}.nii.gz", source, 255 * part, HEAD_BOX, 3)
    (output / "regions.tsv").write_text(regions.table())
    (output / "about.tsv").write_text("name\tversion\tspace\nmixel-cerebra\t2\tMNI152NLin2009cSym\n")
    shutil.copyfile(arguments.source / "COPYING", output / "COPYING")


if __name__ == "__main__":
    main()
