"""For the trial beside it: `make SAMPLE FOLDER` writes a data set, and `query FOLDER` checks mixel's output."""

import json
import sys
from pathlib import Path

import nibabel
import numpy
from smriprep.utils.bids import collect_derivatives


def make(sample, folder):
    t1 = nibabel.load(sample).slicer[::2, ::2, ::2]
    voxels = t1.get_fdata(dtype=numpy.float32)
    t2 = nibabel.Nifti1Image(numpy.where(voxels > 0, 20 + voxels.max() - voxels, 0), t1.affine)
    root = Path(folder)
    for name, image in {
        "sub-01/anat/sub-01_T1w": t1,
        "sub-02/ses-a/anat/sub-02_ses-a_T1w": t1,
        "sub-02/ses-a/anat/sub-02_ses-a_space-MNI_res-2_T1w": t1,
        "sub-02/ses-b/anat/sub-02_ses-b_T1w": t1,
        "sub-02/ses-b/anat/sub-02_ses-b_T2w": t2,
    }.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        image.to_filename(root / f"{name}.nii.gz")
    (root / "dataset_description.json").write_text(json.dumps({"Name": "trial", "BIDSVersion": "1.9.0"}))
    (root / "participants.tsv").write_text("participant_id\tage\nsub-01\t30\nsub-02\t60\n")


def query(folder):
    assert list(Path(folder).glob("sub-01/anat/*_xfm.nii.gz")), "the atlas did not fit, so some files went untried"
    found = collect_derivatives(folder, "01", std_spaces=[])
    names = [Path(file).name for file in found["t1w_tpms"]]
    assert names == [f"sub-01_label-{tissue}_probseg.nii.gz" for tissue in ("GM", "WM", "CSF")], names
    labels = nibabel.load(found["t1w_dseg"]).get_fdata()
    for label, file in enumerate(found["t1w_tpms"], start=1):
        assert nibabel.load(file).get_fdata()[labels == label].mean() > 0.5, file


if __name__ == "__main__":
    {"make": make, "query": query}[sys.argv[1]](*sys.argv[2:])
