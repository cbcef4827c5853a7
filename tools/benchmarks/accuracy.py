#!/usr/bin/python3
"""Prints the tables of docs/accuracy.md for a folder of labelled cases, with the atlas and without.

A case is any folder under CASES with t1.nii.gz and one of these sets, also as .nii.gz:
simulated: mask and truth (1 CSF, 2 GM, 3 WM), and perhaps t2, and fraction_csf, fraction_gm and fraction_wm;
labelled: aseg, in FreeSurfer's codes; lesions: flair and lesions.
A folder with a flair or t2 and no mask or labels holds raw images of one head, which are compared with its t1, if any.
If CASES/peers.tsv exists (columns case, tool, dice_mean, fraction_rmse), the best peer is shown beside each
simulated case.
"""

import argparse
import csv
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import real_scans
import simulate
from real_scans import STRUCTURES, rescan_difference, score_anatomy, score_lesions
from segmenter import TISSUES, Segmenter, add_mixel_option, dice, load, print_row


@dataclass
class Score:
    dice: list[float]
    fraction_rmse: float = math.nan
    volume_error: float = math.nan

    @property
    def mean_dice(self) -> float:
        return float(np.mean(self.dice))


def score(mixel: Segmenter, case: Path, images: list[str], *options: str) -> Score:
    mixel.run([case / f"{image}.nii.gz" for image in images], "--mask", str(case / "mask.nii.gz"), *options)
    mask = load(case / "mask.nii.gz") > 0.5
    labels, truth = mixel.output("dseg")[mask], load(case / "truth.nii.gz")[mask]
    result = Score([dice(labels == label, truth == label) for label in (1, 2, 3)])
    if (case / "fraction_gm.nii.gz").exists():
        found = np.array([mixel.output(f"label-{tissue}_probseg")[mask] for tissue in TISSUES], float)
        true = np.array([load(case / f"fraction_{tissue.lower()}.nii.gz")[mask] for tissue in TISSUES], float)
        result.fraction_rmse = float(np.sqrt(np.mean((found - true) ** 2)))
        result.volume_error = float(np.mean(np.abs(found.sum(1) / true.sum(1) - 1)))
    return result


def read_peers(folder: Path, ignored: list[str]) -> list[dict[str, str]]:
    if not (folder / "peers.tsv").exists():
        return []
    with (folder / "peers.tsv").open(newline="", encoding="utf-8-sig") as file:
        return [row for row in csv.DictReader(file, delimiter="\t") if row["tool"] not in ignored]


def shown(value: float, form: str = ".4f") -> str:
    return "" if math.isnan(value) else format(value, form)


def print_simulated(mixel: Segmenter, cases: dict[str, Path], peers: list[dict[str, str]], *options: str) -> None:
    header = ["Case", *TISSUES, "Mean Dice", "Best peer", "Error cut", "Fraction RMSE", "Best peer"]
    print_row(*header, "Volume error", heading=True)
    cuts = []
    t1_alone = {}
    for name, case in cases.items():
        own = t1_alone[name] = score(mixel, case, ["t1"], *options)
        rivals = [row for row in peers if row["case"] == name]
        best_dice = max((float(row["dice_mean"]) for row in rivals), default=math.nan)
        best_rmse = min((float(row["fraction_rmse"]) for row in rivals), default=math.nan)
        cuts.append(1 - (1 - own.mean_dice) / (1 - best_dice))
        dices = [shown(value) for value in (*own.dice, own.mean_dice, best_dice)]
        errors = [shown(own.fraction_rmse), shown(best_rmse), shown(own.volume_error, ".1%")]
        print_row(name, *dices, shown(cuts[-1], ".0%"), *errors)
    if peers:
        print(f"\nMean cut in Dice error: {np.nanmean(cuts):.1%}")

    print()
    print_row("Case", "T1", "T2", "T1 + T2", heading=True)
    for name, case in cases.items():
        if (case / "t2.nii.gz").exists():
            t2, both = (
                score(mixel, case, ["t2"], "--contrast", "t2", *options),
                score(mixel, case, ["t1", "t2"], *options),
            )
            print_row(name, *(shown(each.mean_dice) for each in (t1_alone[name], t2, both)))
    print()


def print_with_means(columns: dict[str, str], rows: dict[str, list[float]]) -> None:
    """`columns` has each heading's format. One with no figure is left out."""
    rows = rows | {"Mean": list(np.mean(list(rows.values()), axis=0))}
    kept = [(i, heading) for i, heading in enumerate(columns) if not all(math.isnan(row[i]) for row in rows.values())]
    print_row("Case", *(heading for _, heading in kept), heading=True)
    for name, row in rows.items():
        print_row(name, *(shown(row[i], columns[heading]) for i, heading in kept))
    print()


def print_volumes(mixel: Segmenter, cases: dict[str, Path], scores: list[real_scans.AnatomyScore]) -> None:
    print_row("Structure", "Dice", "Bias", "Correlation", heading=True)
    for name in real_scans.MEASURED:
        bias, correlation = real_scans.volume_agreement(scores, name)
        overlap = np.mean([own.measured[name][0] for own in scores])
        print_row(name, f"{overlap:.3f}", f"{bias:+.0%}", f"{correlation:.2f}")
    losses = [real_scans.hippocampal_loss_read(mixel, case, (17, 53)[k % 2]) for k, case in enumerate(cases.values())]
    print(f"\nA hippocampus that is 10% smaller reads {np.mean(losses):.1%}: {min(losses):.1%} to {max(losses):.1%}\n")


def print_labelled(mixel: Segmenter, cases: dict[str, Path], rescans: list[list[str]], *options: str) -> None:
    scores = {name: score_anatomy(mixel, case, *options) for name, case in cases.items()}
    columns = dict.fromkeys([*STRUCTURES, "Mean Dice", "GM", "WM"], ".3f")
    columns |= {"Nuclei as GM": ".0%", "Ventricles as CSF": ".0%", "Lesions ml": ".1f"}
    rows = {
        name: [
            *own.structures,
            own.mean_structure,
            own.gm,
            own.wm,
            own.nuclei_as_gm,
            own.ventricles_as_csf,
            own.lesions_ml,
        ]
        for name, own in scores.items()
    }
    print_with_means(columns, rows)
    if len(scores) > 2 and all(own.measured for own in scores.values()):
        print_volumes(mixel, cases, list(scores.values()))
    for first, second in rescans:
        if difference := shown(rescan_difference(scores[first], scores[second]), ".1%"):
            print(f"Rescan difference of {first} and {second}: {difference}\n")


def print_lesions(mixel: Segmenter, cases: dict[str, Path], *options: str) -> None:
    rows = {}
    for name, case in cases.items():
        both, t1, flair = (
            score_lesions(mixel, case, images, *options) for images in (["t1", "flair"], ["t1"], ["flair"])
        )
        rows[name] = [both.dice, both.found_over_true, both.labelled_gm, t1.dice, flair.dice]
    columns = {"Lesion Dice": ".3f", "Found over true": ".2f", "Labelled GM": ".0%"}
    print_with_means(columns | {"T1 alone": ".3f", "FLAIR alone": ".3f"}, rows)


def print_heads(mixel: Segmenter, cases: dict[str, Path]) -> None:
    """With no mask given."""
    print_row("Head", "Image", "Recognised as", "Mask Dice", "Parenchyma", heading=True)
    for name, case in cases.items():
        images = {
            "T2": case / "t2.nii.gz",
            "PD": simulate.proton_density(case, mixel.folder / "pd.nii"),
            "T1 after gadolinium": simulate.after_gadolinium(case, mixel.folder / "gadolinium.nii"),
        }
        for title, image in images.items():
            own = real_scans.score_head(mixel, case, image)
            print_row(name, title, own.contrast, f"{own.mask_dice:.3f}", f"{own.parenchyma_error:+.1%}")
    print()


def print_raw(mixel: Segmenter, cases: dict[str, Path]) -> None:
    headings = ["Case", "Image alone", "Recognised as", "Intracranial ml", "Parenchyma against the T1's"]
    print_row(*headings, "Miss after motion", heading=True)
    for name, case in cases.items():
        images = {kind: file for kind in ("t1", "t2", "pd", "flair") if (file := case / f"{kind}.nii.gz").exists()}
        found = {kind: real_scans.parenchyma_of(mixel, file) for kind, file in images.items()}
        for kind, own in found.items():
            difference, miss = "", ""
            if kind != "t1" and "t1" in found:
                difference = f"{own.difference_from(found['t1']):+.1%}"
                miss = f"{real_scans.miss_after_motion(mixel, images['t1'], images[kind]):.2f} mm"
            print_row(name, kind, own.contrast, shown(own.intracranial_ml or math.nan, ".0f"), difference, miss)
    print()


def print_atrophy(mixel: Segmenter, heads: list[Path]) -> None:
    print_row("Head", "Intracranial volume under atrophy", "Parenchyma", heading=True)
    for head in heads:
        print_row(str(head), *(f"{change:+.1%}" for change in real_scans.change_under_atrophy(mixel, head)))
    print()


def cases_with(folder: Path, image: str) -> dict[str, Path]:
    return {file.parent.relative_to(folder).as_posix(): file.parent for file in sorted(folder.rglob(f"{image}.nii.gz"))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", type=Path, metavar="CASES")
    parser.add_argument("--ignore", action="append", default=[], metavar="TOOL", help="a tool that is no peer")
    parser.add_argument("--rescan", action="append", default=[], nargs=2, metavar="CASE", help="two of one person")
    parser.add_argument("--atlas", action="append", help="as for mixel; default: auto, and then none")
    parser.add_argument("--atrophy", action="append", default=[], type=Path, metavar="T1", help="a head to shrink")
    add_mixel_option(parser)
    arguments = parser.parse_args()
    simulated, labelled, lesions, masked, t2, flair, exact = (
        cases_with(arguments.cases, image)
        for image in ("truth", "aseg", "lesions", "mask", "t2", "flair", "fraction_gm")
    )
    heads = {name: case for name, case in exact.items() if name in t2}
    raw = {name: case for name, case in (t2 | flair).items() if name not in masked | labelled | lesions}
    if not (simulated or labelled or lesions or raw):
        parser.error(
            f"no folder under {arguments.cases} has a truth.nii.gz, an aseg.nii.gz, a flair.nii.gz or a t2.nii.gz"
        )
    if unknown := {name for pair in arguments.rescan for name in pair} - labelled.keys():
        parser.error(f"--rescan: {min(unknown)} is none of the labelled cases ({', '.join(labelled)})")

    with Segmenter(arguments.mixel) as mixel:
        for atlas in arguments.atlas or ["auto", "none"]:
            print(f"## With --atlas {atlas}\n")
            if simulated:
                print_simulated(mixel, simulated, read_peers(arguments.cases, arguments.ignore), "--atlas", atlas)
            if labelled:
                print_labelled(mixel, labelled, arguments.rescan, "--atlas", atlas)
            if lesions:
                print_lesions(mixel, lesions, "--atlas", atlas)
            if heads and atlas == "auto":
                print_heads(mixel, heads)
            if raw and atlas == "auto":
                print_raw(mixel, raw)
            if arguments.atrophy and atlas == "auto":
                print_atrophy(mixel, arguments.atrophy)


if __name__ == "__main__":
    main()
