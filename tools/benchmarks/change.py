#!/usr/bin/env python3
"""Scores `mixel change` on rescans, known losses, lesions and the cortex. docs/change.md has the results."""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from follow_ups import Rescan, new_lesions, shrinking, swelling, with_cortex_thinned
from scipy import ndimage
from segmenter import Voxels, add_mixel_option, dice, load, print_row
from simulate import fractions_of

LOBES = ("Frontal", "Parietal", "Temporal", "Occipital", "Cingulate", "Insula")
NUCLEI = [f"{side}-{name}" for side in ("Left", "Right") for name in ("Thalamus", "Caudate", "Putamen", "Hippocampus")]
HEADS = ("heads/uih_1", "heads/philips_mprage", "heads/openneuro_uts01")
STRIPPED = ("labelled/1000", "labelled/1013", "labelled/1125")
FLAIRS = ("lesions/ljubljana_patient07", "lesions/ljubljana_patient26", "clinical/patient09_study2")


@dataclass
class Trial:
    kind: str
    name: str
    # Each visit's images. Making them is the slow part, so it waits for the trial's turn.
    visits: Callable[[], list[list[Path]]]
    truth: dict[str, Any] = field(default_factory=dict)
    options: tuple[str, ...] = ()


class Trials:
    """Makes the scans in a folder, unless they are there from an earlier run, and runs mixel on them."""

    def __init__(self, mixel: Path, data: Path, folder: Path) -> None:
        self.mixel, self.data, self.folder = mixel, data, folder

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        path = self.folder / f"{name}.nii"
        if not path.exists():
            make(path)
        return path

    def structures(self, scan: Path) -> Voxels:
        with tempfile.TemporaryDirectory() as out:
            subprocess.run([self.mixel, "segment", scan, "-o", f"{out}/x", "--no-report", "-q"], capture_output=True)
            return load(Path(out) / "x_desc-aseg_dseg.nii.gz")

    def run(self, trial: Trial) -> Any:
        visits = [word for images in trial.visits() for word in ("--visit", *map(str, images))]
        prefix = self.folder / trial.name
        command = [str(self.mixel), "change", *visits, "-o", str(prefix), "--force", "--no-report", "-q"]
        subprocess.run([*command, *trial.options], check=True, capture_output=True)
        return json.loads(Path(f"{prefix}_change.json").read_text(encoding="utf-8"))["visits"][-1]

    def simulated(
        self, kind: str, case: str, label: str, make: Callable[[Path, Path], object], **truth: float
    ) -> Trial:
        scan, name = self.data / case / "t1.nii.gz", f"{Path(case).name}-{label}"
        return Trial(kind, name, lambda: [[scan], [self.made(name, partial(make, scan))]], truth)

    def rescans(self) -> list[Trial]:
        def real(kind: str, *cases: str) -> Trial:
            name = "-".join(Path(case).name for case in cases)
            return Trial(kind, name, lambda: [[self.data / case / "t1.nii.gz"] for case in cases])

        trials = [
            real("rescan, real", "labelled/1003", "labelled/1023"),
            real("reversed", "labelled/1023", "labelled/1003"),
            real("same file", "labelled/1003", "labelled/1003"),
            real("rescan, real, on the side in 4.8 mm slices", "heads/position_hfs", "heads/position_hfdr"),
        ]
        for seed, case in enumerate(STRIPPED + HEADS):
            trials.append(self.simulated("rescan, simulated", case, "a", Rescan(seed, 0.03, 1).of))
            trials.append(self.simulated("rescan, simulated", case, "b", Rescan(seed + 10, gamma=1.08).of))
        drifting = Rescan(20, drift=(1.01, 1.005, 0.997))
        return trials + [self.simulated("rescan, with 1.2% of drift", case, "drift", drifting.of) for case in HEADS]

    def losses(self) -> list[Trial]:
        def shrunk(codes: list[int] | None, loss: float, seed: int, scan: Path, path: Path) -> None:
            structures = self.structures(scan)
            brain = ndimage.binary_fill_holes(
                ndimage.binary_closing((structures > 0) & (structures != 24), iterations=4)
            )
            shifts = shrinking(np.isin(structures, codes), loss, 5) if codes else shrinking(brain, loss, 2)
            Rescan(seed).of(scan, path, shifts)

        def widened(seed: int, scan: Path, path: Path) -> None:
            Rescan(seed).of(scan, path, swelling(np.isin(self.structures(scan), (4, 43)), 0.1))

        def thinned(scan: Path, path: Path) -> None:
            cortex = np.isin(self.structures(scan), (3, 42))
            Rescan(30, 0.03).of(scan, path, voxels=with_cortex_thinned(scan.parent, cortex, 0.01))

        trials = [self.simulated("1% of the brain, from its cortex", "sim/s04_n3_b30", "thin", thinned, parenchyma=-1)]
        for seed, case in enumerate(STRIPPED[1:] + HEADS[:2], 40):
            for percent in (0.5, 1, 3):
                make = partial(shrunk, None, percent / 100, seed + int(20 * percent))
                trials.append(self.simulated(f"{percent}% of the brain", case, f"{percent}", make, parenchyma=-percent))
            make = partial(shrunk, [17], 0.05, seed)
            trials.append(self.simulated("5% of a hippocampus", case, "hippocampus", make, **{"Left-Hippocampus": -5}))
            truth = {"Left-Lateral-Ventricle": 10}
            trials.append(self.simulated("ventricles 10% wider", case, "ventricles", partial(widened, seed), **truth))
        return trials

    def cortex(self) -> list[Trial]:
        case = "sim/s04_n3_b30"

        def thinned(scan: Path, path: Path) -> None:
            left = self.structures(scan) == 3
            Rescan(31, 0.03).of(scan, path, voxels=with_cortex_thinned(scan.parent, left, 0.01))

        lost_ml = 0.01 * float(fractions_of(self.data / case)[1:].sum()) / 1000
        trials = [*self.rescans(), self.simulated("thinned on the left", case, "left", thinned, lost_ml=lost_ml)]
        unlike = Rescan(32, gamma=1.6)
        trials += [self.simulated("rescan, with another contrast", head, "unlike", unlike.of) for head in HEADS]
        return [replace(trial, options=("--save", "thickness")) for trial in trials]

    def lesions(self) -> list[Trial]:
        def painted(case: str, volumes: Voxels, seed: int) -> Trial:
            flair, name = self.data / case / "flair.nii.gz", f"{Path(case).name}-{len(volumes)}-{seed}"

            def make(path: Path) -> None:
                image, rescan = nibabel.load(flair), Rescan(seed, 0.03)
                spacing = np.array(image.header.get_zooms())
                shares, centres = new_lesions(self.structures(flair), spacing, volumes, seed)
                # The data's true lesions are about this much brighter than white matter.
                rescan.of(flair, path, voxels=image.get_fdata(dtype=np.float32) * (1 + 0.45 * shares))
                to_rescan = np.linalg.inv(rescan.motion(image) @ image.affine) @ image.affine
                np.save(path.with_suffix(".npy"), nibabel.affines.apply_affine(to_rescan, centres.reshape(-1, 3)))

            kind = "painted" if len(volumes) else "unchanged"
            return Trial(kind, name, lambda: [[flair], [self.made(name, make)]], {"volumes": volumes})

        def real(patient: str, *names: str) -> Trial:
            studies = [self.data / f"clinical/{patient}_study{number}" for number in (1, 2)]
            return Trial("real lesions", patient, lambda: [[study / f"{n}.nii.gz" for n in names] for study in studies])

        volumes = np.repeat([30.0, 50, 100, 300], 4)
        trials = [real("patient01", "flair", "t1"), real("patient19", "flair")]
        for seed, case in enumerate(FLAIRS, 60):
            trials += [painted(case, volumes, seed), painted(case, volumes[:0], seed + 10)]
        return trials

    def changed(self, trial: Trial) -> Voxels:
        return load(self.folder / f"{trial.name}_ses-2_desc-lesionchange_dseg.nii.gz")


Results = list[tuple[Trial, Any]]


def of_kind(results: Results, start: str) -> Results:
    return [(trial, visit) for trial, visit in results if trial.kind.startswith(start)]


def kinds_in(results: Results) -> list[str]:
    return list(dict.fromkeys(trial.kind for trial, _ in results))


def lesion_count(visit: Any) -> int:
    return sum(visit["lesion_change"][kind]["count"] for kind in ("new", "enlarged", "shrunk", "gone"))


def score_rescans(results: Results) -> dict[str, float]:
    def scores(chosen: Results) -> tuple[float, float, float]:
        changes = [visit["change_percent"] for _, visit in chosen]
        within = [
            abs(change) <= visit["uncertainty_percent"][name]
            for _, visit in chosen
            for name, change in visit["change_percent"].items()
            if change is not None
        ]
        nuclei = [abs(change[name]) for change in changes for name in NUCLEI]
        return (
            float(np.mean([abs(c["parenchyma"]) for c in changes])),
            float(np.mean(nuclei)),
            100 * float(np.mean(within)),
        )

    rescans = of_kind(results, "rescan")
    print_row("Scans", "Pairs", "Parenchyma, %", "Four nuclei, %", "Within the uncertainty, %", heading=True)
    for kind in [*kinds_in(rescans), "all"]:
        chosen = [(trial, visit) for trial, visit in rescans if kind in (trial.kind, "all")]
        print_row(kind, str(len(chosen)), *(f"{score:.2f}" for score in scores(chosen)))
    there, back, same = (
        of_kind(results, kind)[0][1]["change_percent"] for kind in ("rescan, real", "reversed", "same")
    )
    figures = dict(zip(("parenchyma", "nuclei", "within"), scores(rescans), strict=True))
    figures["same file"] = max(abs(change) for change in same.values())
    figures["reversed"] = max(abs((100 + there[name]) * (100 + back[name]) / 100 - 100) for name in there)
    figures["false lesions in a T1"] = max(lesion_count(visit) for _, visit in rescans)
    return figures


def score_losses(results: Results) -> dict[str, float]:
    figures = {}
    print_row("Loss", "Read as, %", "Worst error, points", heading=True)
    for kind in kinds_in(results):
        name, truth = next(iter(of_kind(results, kind)[0][0].truth.items()))
        read = [visit["change_percent"][name] for trial, visit in results if trial.kind == kind]
        figures[kind] = max(abs(value - truth) for value in read)
        print_row(kind, ", ".join(f"{value:.2f}" for value in read), f"{figures[kind]:.2f}")
    return figures


def score_cortex(results: Results) -> dict[str, float]:
    def changes(chosen: Results, measure: str, is_wanted: Callable[[str], bool]) -> Voxels:
        """A row for each figure that is given: its absolute change and its uncertainty."""
        rows = [
            (abs(change), visit[f"{measure}uncertainty_percent"][name])
            for _, visit in chosen
            for name, change in visit[f"{measure}change_percent"].items()
            if change is not None and is_wanted(name)
        ]
        return np.array(rows).reshape(-1, 2)

    def is_lobe(name: str) -> bool:
        return name.endswith(LOBES)

    def is_region(name: str) -> bool:
        return name.startswith("ctx-")

    columns: dict[str, tuple[str, Callable[[str], bool]]] = {
        "Volume of lobes": ("", is_lobe),
        "Volume of regions": ("", is_region),
        "Mean thickness": ("thickness_", lambda name: name == "mean"),
        "Thickness of lobes": ("thickness_", is_lobe),
        "Thickness of regions": ("thickness_", is_region),
    }
    rescans = of_kind(results, "rescan")
    print("Each cell has the mean absolute change, the mean uncertainty, and the share within it, all in percent.")
    print_row("Scans", *columns, heading=True)
    for kind in [*kinds_in(rescans), "all"]:
        chosen = [(trial, visit) for trial, visit in rescans if kind in (trial.kind, "all")]
        tables = [changes(chosen, *column) for column in columns.values()]
        cells = (
            f"{t[:, 0].mean():.2f} ± {t[:, 1].mean():.2f}, {100 * np.mean(t[:, 0] <= t[:, 1]):.0f}" if len(t) else "n/a"
            for t in tables
        )
        print_row(kind, *cells)
    trial, visit = of_kind(results, "thinned")[0]
    figures = {"same file": max(changes(of_kind(results, "same"), *column)[:, 0].max() for column in columns.values())}
    for side in ("Left", "Right"):
        later = np.array([visit["volume_ml"][f"{side}-{lobe}"] for lobe in LOBES])
        first = later / [1 + visit["change_percent"][f"{side}-{lobe}"] / 100 for lobe in LOBES]
        figures[f"{side} lobes, true change, %"] = -100 * trial.truth["lost_ml"] / first.sum() if side == "Left" else 0
        figures[f"{side} lobes, read as, %"] = 100 * (later.sum() / first.sum() - 1)
        figures[f"{side} thickness, read as, %"] = visit["thickness_change_percent"][side.lower()]
    return figures


def score_lesions(results: Results, trials: Trials) -> dict[str, float]:
    figures = {}
    for trial, _ in of_kind(results, "real"):
        truth = load(trials.data / f"lesion_change/{trial.name}.nii.gz") > 0
        figures[f"Dice of {trial.name}"] = dice(trials.changed(trial) > 0, truth)
    found, volumes, false = [], [], [lesion_count(visit) for _, visit in of_kind(results, "unchanged")]
    for trial, visit in of_kind(results, "painted"):
        near_new = ndimage.binary_dilation(trials.changed(trial) == 1)
        hits = [near_new[tuple(np.rint(centre).astype(int))] for centre in np.load(trials.folder / f"{trial.name}.npy")]
        found += hits
        volumes += list(trial.truth["volumes"])
        false.append(lesion_count(visit) - sum(hits))
    for volume in np.unique(volumes):
        figures[f"found of {volume:.0f} mm3, %"] = 100 * float(np.mean(np.array(found)[np.array(volumes) == volume]))
    return figures | {"found, %": 100 * float(np.mean(found)), "false lesions in a FLAIR": max(false)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_mixel_option(parser)
    parser.add_argument("data", type=Path, help="the folder of test data")
    parser.add_argument(
        "--only", choices=("rescans", "losses", "lesions", "cortex"), action="append", help="default: all"
    )
    parser.add_argument("--jobs", type=int, default=1, help="trials at once")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the scans and the results for the next run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(arguments.jobs) as pool:
        trials = Trials(arguments.mixel, arguments.data, arguments.keep or Path(scratch))
        trials.folder.mkdir(parents=True, exist_ok=True)
        parts: dict[str, tuple[Callable[[], list[Trial]], Callable[[Results], dict[str, float]]]] = {
            "rescans": (trials.rescans, score_rescans),
            "losses": (trials.losses, score_losses),
            "lesions": (trials.lesions, partial(score_lesions, trials=trials)),
            "cortex": (trials.cortex, score_cortex),
        }
        for part in arguments.only or parts:
            listed, score = parts[part]
            chosen = listed()
            for name, figure in score(list(zip(chosen, pool.map(trials.run, chosen), strict=True))).items():
                print(f"{name}: {figure:.3f}", flush=True)


if __name__ == "__main__":
    main()
