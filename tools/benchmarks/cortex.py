#!/usr/bin/env python3
"""Prints the tables of docs/cortex.md, but for the phantoms', which tests/stages/thickness_test.cpp gives."""

import argparse
import csv
from collections.abc import Callable
from pathlib import Path

import nibabel
import numpy as np
from scipy import ndimage
from segmenter import SAMPLE, Segmenter, Voxels, add_mixel_option, dice, load, print_row
from simulate import fractions_of, save, white_level

# The 62 regions of the DKT protocol.
PARCELS = [side + number for side in (1000, 2000) for number in (2, 3, *range(5, 32), 34, 35)]
ENTORHINAL = (1006, 2006)
NOISES = (0.03, 0.05, 0.08)


def thickness_of(mixel: Segmenter, image: Path) -> dict[str, float]:
    mixel.run([image], "--save", "thickness")
    return dict(mixel.statistics()["thickness_mm"])


def regions_of(thickness: dict[str, float]) -> Voxels:
    return np.array([thickness[name] for name in sorted(thickness) if name.startswith("ctx-")])


def against_freesurfer(mixel: Segmenter, data: Path, image: Path = SAMPLE) -> tuple[float, float]:
    """The correlation over the regions with FreeSurfer's thickness of the sample, and the difference of their means."""
    with (data / "thickness.tsv").open(newline="", encoding="utf-8") as file:
        theirs = regions_of({row["region"]: float(row["thickness_mm"]) for row in csv.DictReader(file, delimiter="\t")})
    ours = regions_of(thickness_of(mixel, image))
    return float(np.corrcoef(ours, theirs)[0, 1]), float(np.mean(ours - theirs))


def difference(first: dict[str, float], second: dict[str, float]) -> tuple[float, float]:
    """Over their mean: the regions' absolute difference on average, and that of the whole cortex with its sign."""
    a, b = np.append(regions_of(first), first["mean"]), np.append(regions_of(second), second["mean"])
    shares = 2 * (b - a) / (a + b)
    return float(np.abs(shares[:-1]).mean()), float(shares[-1])


def rescan_difference(mixel: Segmenter, data: Path) -> tuple[float, float]:
    first, second = (thickness_of(mixel, data / f"labelled/{scan}/t1.nii.gz") for scan in (1003, 1023))
    return difference(first, second)


def score_parcels(mixel: Segmenter, case: Path) -> tuple[float, Voxels]:
    """The mean Dice where both see cortex, and the entorhinal voxels: [found, the experts'][side]."""
    mixel.run([case / "t1.nii.gz"], "--save", "parcels")
    found, truth = mixel.output("desc-aparcaseg_dseg"), load(case / "cortex.nii.gz")
    entorhinal = np.array([[np.sum(labels == code) for code in ENTORHINAL] for labels in (found, truth)])
    both = np.isin(mixel.output("desc-aseg_dseg"), (3, 42)) & (truth > 0)
    found, truth = found[both], truth[both]
    return float(np.mean([dice(found == code, truth == code) for code in PARCELS])), entorhinal


def distance_mm(to: Voxels) -> Voxels:
    """In voxels of 0.5 mm, from the surface of those that are set, which lies a little before their centres."""
    return np.asarray(ndimage.distance_transform_edt(~to, 0.5) - 0.15, np.float32)


def halved(fine: Voxels) -> Voxels:
    x, y, z = np.array(fine.shape) // 2
    return np.asarray(fine.reshape(x, 2, y, 2, z, 2).mean((1, 3, 5)))


class SimulatedHead:
    """A simulated case of 1 mm with a new cerebral cortex, which is equally thick everywhere."""

    def __init__(self, mixel: Segmenter, case: Path, thickest_mm: float) -> None:
        self.fractions, self.image = fractions_of(case), nibabel.load(case / "t1.nii.gz")
        t1 = self.image.get_fdata(dtype=np.float32)
        self.scalp = (1 - self.fractions.sum(0)).clip(0) * ndimage.gaussian_filter(
            t1 / white_level(t1, self.fractions), 0.6
        )
        mixel.run([case / "t1.nii.gz"])
        structures = mixel.output("desc-aseg_dseg")
        self.cortex = ndimage.binary_dilation(np.isin(structures, (3, 42)), iterations=3) & np.isin(
            structures, (2, 3, 24, 41, 42)
        )
        self.box = ndimage.find_objects(self.cortex.astype(int))[0]
        white = ndimage.zoom(self.fractions[2][self.box], 2, order=1, mode="nearest", grid_mode=True) > 0.5
        # The white matter makes room in narrow sulci, whose banks then just touch. Their middles are the ridges of
        # the distance from it.
        heights = ndimage.gaussian_filter(distance_mm(white), 1)
        ridges = (np.linalg.norm(np.gradient(heights, 0.5), axis=0) < 0.5) & (heights > 0.75)
        self.heights = distance_mm(white & (distance_mm(ridges) > thickest_mm - 0.5))

    def scan(self, thickness_mm: float, path: Path) -> Path:
        """A T1 with 3% of noise, which differs for each thickness, and 30% of bias."""
        signal = np.tensordot([0.25, 0.65, 1.0], self.fractions, 1) + self.scalp
        solid = ((thickness_mm - self.heights) / 0.5 + 0.5).clip(0, 1)
        painted = halved(0.25 + 0.4 * solid + 0.35 * (self.heights < 0))
        signal[self.box] = np.where(self.cortex[self.box], painted, signal[self.box])
        signal *= np.linspace(0.85, 1.15, signal.shape[1])[:, None]
        noise = np.random.default_rng(round(100 * thickness_mm)).normal(0, 0.03, (2, *signal.shape))
        return save(100 * np.hypot(signal + noise[0], noise[1]), self.image.affine, path)


def thinning_read(mixel: Segmenter, case: Path, losses_mm: tuple[float, ...]) -> tuple[float, list[float]]:
    """The mean that is read of a cortex of 2.5 mm, and the share of each loss by which it falls."""
    head = SimulatedHead(mixel, case, 2.5)
    before, *after = (
        thickness_of(mixel, head.scan(2.5 - loss, mixel.folder / "thinned.nii"))["mean"] for loss in (0, *losses_mm)
    )
    return before, [(before - mean) / loss for mean, loss in zip(after, losses_mm)]


def coarsened(source: Path, factors: tuple[float, ...], path: Path) -> Path:
    """A whole head as a scanner would give it in voxels that are so many times as long: with less of its spectrum."""
    image = nibabel.load(source)
    shape = np.array(
        [2 * round(size / factor / 2) if factor > 1 else size for size, factor in zip(image.shape, factors)]
    )
    spectrum = np.fft.fftshift(np.fft.fftn(image.get_fdata(dtype=np.float32)))
    kept = spectrum[
        tuple(slice(old // 2 - new // 2, old // 2 - new // 2 + new) for old, new in zip(image.shape, shape))
    ]
    return save(np.abs(np.fft.ifftn(np.fft.ifftshift(kept))), image.affine @ np.diag([*(image.shape / shape), 1]), path)


def change_with_noise(mixel: Segmenter, source: Path, shares: tuple[float, ...]) -> list[tuple[float, float]]:
    """The difference() that Rician noise of those shares of the white matter's intensity makes."""
    own, white = thickness_of(mixel, source), mixel.statistics()["classes"][2]["mean"]
    image = nibabel.load(source)
    real, imaginary = white * np.random.default_rng(1).standard_normal((2, *image.shape), np.float32)
    scans = (np.hypot(image.get_fdata(dtype=np.float32) + share * real, share * imaginary) for share in shares)
    return [
        difference(own, thickness_of(mixel, save(scan, image.affine, mixel.folder / "noisy.nii"))) for scan in scans
    ]


def print_agreement(mixel: Segmenter, data: Path) -> None:
    print_row("Scan", "Mean, mm", "Correlation with the sample's table", "Difference from it, mm", heading=True)
    heads = [data / f"heads/{name}/t1.nii.gz" for name in ("philips_mprage", "openneuro_uts01", "uih_1", "child_3y")]
    for image in [SAMPLE, *heads, *sorted(data.glob("labelled/*/t1.nii.gz"))]:
        correlation, offset = against_freesurfer(mixel, data, image)
        name = "the sample" if image == SAMPLE else image.parent.name
        print_row(name, f"{mixel.statistics()['thickness_mm']['mean']:.2f}", f"{correlation:.3f}", f"{offset:+.2f}")


def print_rescan(mixel: Segmenter, data: Path) -> None:
    regions, mean = rescan_difference(mixel, data)
    print(f"Rescan: the regions differ by {regions:.2%} on average, and the mean by {mean:+.2%}.")


def print_parcels(mixel: Segmenter, data: Path) -> None:
    overlaps, volumes = zip(*(score_parcels(mixel, case) for case in sorted((data / "parcels").iterdir())))
    found, true = np.moveaxis(np.array(volumes), 1, 0).reshape(2, -1)
    print(f"Parcels: Dice {np.mean(overlaps):.4f} ({', '.join(f'{each:.3f}' for each in overlaps)}).")
    print(f"Entorhinal cortex: {found.sum() / true.sum() - 1:+.0%}, correlation {np.corrcoef(found, true)[0, 1]:.2f}.")


def print_thinning(mixel: Segmenter, data: Path) -> None:
    print_row("Head", "Read of 2.5 mm", "Read of a loss of 0.1 mm", "Of 0.3 mm", heading=True)
    for case in sorted((data / "sim").iterdir()):
        mean, shares = thinning_read(mixel, case, (0.1, 0.3))
        print_row(case.name, f"{mean:.2f}", *(f"{share:.0%}" for share in shares))


def print_voxel_sizes(mixel: Segmenter, data: Path) -> None:
    print_row("Head", "Voxels, mm", "Regions", "Mean", heading=True)
    for name in ("philips_mprage", "uih_1"):
        image = data / f"heads/{name}/t1.nii.gz"
        own = thickness_of(mixel, image)
        for sides in ((1.2, 1, 1), (1.5, 1, 1), (1.2, 1.2, 1.2), (1.5, 1.5, 1.5)):
            regions, mean = difference(own, thickness_of(mixel, coarsened(image, sides, mixel.folder / "coarse.nii")))
            print_row(name, " x ".join(map(str, sides)), f"{regions:.1%}", f"{mean:+.1%}")


def print_noise(mixel: Segmenter, data: Path) -> None:
    print_row("Head", "Noise added", "Regions", "Mean", heading=True)
    for name in ("philips_mprage", "uih_1", "openneuro_uts01"):
        for share, (regions, mean) in zip(NOISES, change_with_noise(mixel, data / f"heads/{name}/t1.nii.gz", NOISES)):
            print_row(name, f"{share:.0%}", f"{regions:.1%}", f"{mean:+.1%}")


TABLES: dict[str, Callable[[Segmenter, Path], None]] = {
    "agreement": print_agreement,
    "rescan": print_rescan,
    "parcels": print_parcels,
    "thinning": print_thinning,
    "voxels": print_voxel_sizes,
    "noise": print_noise,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="has thickness.tsv, heads/, labelled/, parcels/ and sim/")
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES))
    add_mixel_option(parser)
    arguments = parser.parse_args()
    with Segmenter(arguments.mixel) as mixel:
        for name in arguments.only:
            TABLES[name](mixel, arguments.data)
            print()


if __name__ == "__main__":
    main()
