"""For the trial beside it: `make SAMPLE FOLDER` writes a data set, and `query FOLDER` checks mixel's output."""

import json
import sys
from pathlib import Path

import nibabel
import numpy
from niworkflows.interfaces.header import ValidateImage
from niworkflows.interfaces.nibabel import ApplyMask
from smriprep.utils.bids import collect_derivatives


def make(sample, folder):
    t1 = nibabel.load(sample).slicer[::2, ::2, ::2]
    voxels = t1.get_fdata(dtype=numpy.float32)
    t2 = nibabel.Nifti1Image(numpy.where(voxels > 0, 20 + voxels.max() - voxels, 0), t1.affine)
    # Its axes run to the back, down and to the left, and its qform is unlike its sform.
    sagittal = t1.as_reoriented([[2, -1], [0, -1], [1, -1]])
    sagittal.header.set_qform(nibabel.affines.from_matvec(numpy.eye(3), (5, 20, -10)) @ sagittal.affine, 1)
    root = Path(folder)
    for name, image in {
        "sub-01/anat/sub-01_T1w": sagittal,
        "sub-02/ses-a/anat/sub-02_ses-a_T1w": t1,
        "sub-02/ses-a/anat/sub-02_ses-a_space-MNI_res-2_T1w": t1,
        "sub-02/ses-b/anat/sub-02_ses-b_T1w": t1,
        "sub-02/ses-b/anat/sub-02_ses-b_T2w": t2,
        "sub-03/anat/sub-03_run-1_T1w": t1,
        "sub-03/anat/sub-03_run-2_T1w": sagittal,
    }.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        image.to_filename(root / f"{name}.nii.gz")
    (root / "dataset_description.json").write_text(json.dumps({"Name": "trial", "BIDSVersion": "1.9.0"}))
    (root / "participants.tsv").write_text("participant_id\tage\nsub-01\t30\nsub-02\t60\nsub-03\t45\n")


def check_participant(folder, label):
    """Given a reference, sMRIPrep only validates and masks it. It takes the labels and the maps as they are."""
    found = collect_derivatives(folder, label, std_spaces=[])
    tissues = [Path(file).name.split("_label-")[1] for file in found["t1w_tpms"]]
    assert tissues == [f"{tissue}_probseg.nii.gz" for tissue in ("GM", "WM", "CSF")], found["t1w_tpms"]
    reference = ValidateImage(in_file=found["t1w_preproc"]).run().outputs.out_file
    brain = nibabel.load(ApplyMask(in_file=reference, in_mask=found["t1w_mask"]).run().outputs.out_file)
    for file in (found["t1w_dseg"], *found["t1w_tpms"]):
        image = nibabel.load(file)
        assert image.shape == brain.shape, file
        for form in (image.get_sform(), image.get_qform()):
            assert numpy.allclose(form, brain.affine, atol=1e-3), file
    labels = nibabel.load(found["t1w_dseg"]).get_fdata()
    for value, file in enumerate(found["t1w_tpms"], start=1):
        assert nibabel.load(file).get_fdata()[labels == value].mean() > 0.5, file
    grey, white, fluid = (brain.get_fdata()[labels == value].mean() for value in (1, 2, 3))
    assert fluid < grey < white, (fluid, grey, white)


def query(folder):
    for label in ("01", "02", "03"):
        check_participant(folder, label)


if __name__ == "__main__":
    {"make": make, "query": query}[sys.argv[1]](*sys.argv[2:])
