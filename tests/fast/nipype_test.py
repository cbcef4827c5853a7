"""nipype's own FAST interface, which finds the program on the PATH."""

import os

# Or nipype would ask a server for its newest version.
os.environ["NIPYPE_NO_ET"] = "1"

from nipype import Node  # noqa: E402
from nipype.interfaces import fsl  # noqa: E402

from pipeline import FRACTIONS, T2, Pipeline, agreement, load, save, scan  # noqa: E402


class Nipype(Pipeline):
    def run_node(self, **inputs):
        """As in a workflow, which links the images into a folder of the node's own."""
        interface = fsl.FAST(output_type="NIFTI_GZ", **inputs)
        return Node(interface, name="fast", base_dir=os.getcwd()).run().outputs

    def test_a_node_runs_on_the_default_device(self):
        del os.environ["MIXEL_DEVICE"]
        outputs = self.run_node(in_files=os.path.abspath("brain.nii.gz"), segments=True)
        self.assertGreater(agreement(load(outputs.partial_volume_map)), 0.97)
        self.assertEqual(len(outputs.partial_volume_files), 3)
        for file, truth in zip(outputs.partial_volume_files, FRACTIONS):
            self.assertAlmostEqual(load(file).sum() / truth.sum(), 1, delta=0.03)

    def test_the_files_predicted_without_partial_volumes(self):
        outputs = self.run_node(in_files=os.path.abspath("brain.nii.gz"), no_pve=True)
        self.assertEqual(load(outputs.mixeltype).shape, FRACTIONS[0].shape)

    def test_every_option_and_every_predicted_file(self):
        save("t2.nii.gz", scan(T2))
        priors = [os.path.abspath(f"prior{k}.nii.gz") for k in range(3)]
        for file, fraction in zip(priors, FRACTIONS):
            save(file, 0.2 + fraction)
        with open("identity.mat", "w") as matrix:
            matrix.write("1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n")
        with open("means.txt", "w") as means:
            means.write("35 85 125\n200 110 70\n")
        outputs = self.run_node(
            in_files=[os.path.abspath(name) for name in ("t2.nii.gz", "brain.nii.gz")],
            out_basename="both",
            number_classes=3,
            img_type=1,
            output_biasfield=True,
            output_biascorrected=True,
            segments=True,
            probability_maps=True,
            bias_iters=5,
            iters_afterbias=5,
            segment_iters=20,
            bias_lowpass=10,
            init_seg_smooth=0.05,
            mixel_smooth=0.2,
            hyper=0.2,
            init_transform=os.path.abspath("identity.mat"),
            other_priors=priors,
            use_priors=True,
            manual_seg=os.path.abspath("means.txt"),
            verbose=True,
        )
        files = []
        for value in outputs.get().values():
            files += value if isinstance(value, list) else [value]
        self.assertEqual(len(files), 16)
        for file in files:
            self.assertEqual(load(file).shape, FRACTIONS[0].shape)
        self.assertGreater(agreement(load(outputs.tissue_class_map)), 0.97)
