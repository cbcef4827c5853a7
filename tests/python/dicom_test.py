"""DICOM Segmentations, as dciodvfy judges them and as highdicom and an archive receive them."""

import os
import pathlib
import shutil
import socket
import subprocess
import unittest
import warnings

import highdicom
import mixel
import numpy
import pydicom
from phantom import AFFINE, InFolder, command, scan, segment, voxels
from pydicom.sr.codedict import codes

REAL_SERIES = pathlib.Path(__file__).parents[3] / "shared/data/dicom"
RAS_TO_LPS = numpy.diag([-1, -1, 1, 1])


def decimals(values):
    return [f"{value:.6f}" for value in values]


def item(**values):
    data = pydicom.Dataset()
    data.update(values)
    return data


def save_series(folder, array, enhanced=False, **changes):
    """The array at AFFINE, with its slices in a shuffled order."""
    across, down, _, _ = (RAS_TO_LPS @ AFFINE)[:3].T
    order = numpy.random.default_rng(2).permutation(array.shape[2])
    places = [{"ImagePositionPatient": decimals((RAS_TO_LPS @ AFFINE @ (0, 0, k, 1))[:3])} for k in order]
    orientation = {"ImageOrientationPatient": decimals([*across / 4, *down / 4.5])}
    measures = {"PixelSpacing": [4.5, 4], "SliceThickness": 4}
    if enhanced:
        shared = item(PlaneOrientationSequence=[item(**orientation)], PixelMeasuresSequence=[item(**measures)])
        groups = {
            "NumberOfFrames": len(order),
            "SharedFunctionalGroupsSequence": [shared],
            "PerFrameFunctionalGroupsSequence": [item(PlanePositionSequence=[item(**place)]) for place in places],
        }
        files = [(groups, array[:, :, order])]
    else:
        files = [(place | orientation | measures, array[:, :, k]) for k, place in zip(order, places, strict=True)]
    os.mkdir(folder)
    for number, (tags, pixels) in enumerate(files, 1):
        data = item(SpecificCharacterSet="ISO_IR 100", PatientName="Müller^Zoë", PatientID="ID4711", Modality="MR")
        data.SOPClassUID = pydicom.uid.EnhancedMRImageStorage if enhanced else pydicom.uid.MRImageStorage
        data.update({"SOPInstanceUID": f"2.25.9{number}", "InstanceNumber": number, "SeriesNumber": 7, **tags})
        data.update({"StudyInstanceUID": "2.25.1", "SeriesInstanceUID": "2.25.2", "FrameOfReferenceUID": "2.25.3"})
        data.set_pixel_data(numpy.ascontiguousarray(pixels.T), "MONOCHROME2", 16, generate_instance_uid=False)
        data.update(changes)
        data.save_as(f"{folder}/{number}.dcm", enforce_file_format=True)


def read_segments(name, affine, shape):
    """Each segment by its label, put on a grid by the place that its frames claim."""
    seg = highdicom.seg.segread(name)
    to_indices = numpy.linalg.inv(RAS_TO_LPS @ affine)
    masks = {}
    for number in seg.segment_numbers:
        volume = seg.get_volume(segment_numbers=[number], combine_segments=True)
        matrix = to_indices @ volume.affine
        indices = matrix[:3, :3] @ numpy.nonzero(volume.array) + matrix[:3, 3:]
        assert abs(indices - indices.round()).max() < 0.01 and indices.min() > -0.5
        mask = masks[seg.get_segment_description(number).segment_label] = numpy.zeros(shape, bool)
        mask[tuple(indices.round().astype(int))] = True
    return masks


def dciodvfy_errors(name):
    lines = subprocess.run(["dciodvfy", name], capture_output=True, text=True, errors="replace").stderr.splitlines()
    assert "Segmentation" in lines, lines
    return [line for line in lines if line.startswith("Error")]


def write_made_up_result(series, name):
    subprocess.run([os.environ["MIXEL_MADE_UP_RESULT"], series, name], check=True)


class Segmentations(InFolder):
    def test_the_command_writes_the_tissues_where_its_labels_are(self):
        for name, enhanced in (("classic", False), ("enhanced", True)):
            with self.subTest(name):
                save_series(name, scan(), enhanced)
                self.run_command(name, "--save", "dicom-seg", "--label-order", "bids", "-o", f"out/{name}")
                labels = voxels(f"out/{name}_dseg.nii.gz")
                masks = read_segments(f"out/{name}_seg.dcm", AFFINE, labels.shape)
                self.assertEqual(list(masks), ["CSF", "GM", "WM"])
                self.assert_equal(masks["GM"] + 2 * masks["WM"] + 3 * masks["CSF"], labels)
                self.assertEqual(dciodvfy_errors(f"out/{name}_seg.dcm"), [])
        with_identity = {path.name for path in pathlib.Path("out").iterdir() if b"ID4711" in path.read_bytes()}
        self.assertEqual(with_identity, {"classic_seg.dcm", "enhanced_seg.dcm"})

    def test_each_frame_refers_to_the_image_that_it_labels(self):
        noise = numpy.random.default_rng(4).integers(0, 100, (5, 3, 4), "int16")
        for name, enhanced in (("classic", False), ("enhanced", True)):
            save_series(name, noise, enhanced)
            write_made_up_result(name, f"{name}.dcm")
            seg = highdicom.seg.segread(f"{name}.dcm")
            tissues = {"segment_numbers": [1, 2, 3], "combine_segments": True}
            for source in map(pydicom.dcmread, pathlib.Path(name).iterdir()):
                if enhanced:
                    labels = seg.get_pixels_by_source_frame(source.SOPInstanceUID, [1, 2, 3, 4], **tissues)
                else:
                    labels = seg.get_pixels_by_source_instance([source.SOPInstanceUID], **tissues)[0]
                self.assert_equal(labels, source.pixel_array % 4)
            for keyword in ("PatientName", "PatientID", "StudyInstanceUID", "FrameOfReferenceUID"):
                self.assertEqual(seg.get(keyword), source.get(keyword))
            self.assertEqual(seg.ReferencedSeriesSequence[0].SeriesInstanceUID, source.SeriesInstanceUID)
        first, second = pydicom.dcmread("classic.dcm"), pydicom.dcmread("enhanced.dcm")
        self.assertEqual(len({each[uid].value for each in (first, second) for uid in (0x00080018, 0x0020000E)}), 4)

    def test_states_the_verdict_where_an_archive_lists_it(self):
        save_series("series", scan())
        write_made_up_result("series", "seg.dcm")
        seg = pydicom.dcmread("seg.dcm")
        self.assertEqual(seg.SeriesDescription, "mixel FAIL: do not use this segmentation")
        self.assertEqual(seg.ImageComments, "Verdict: fail. Do not use this result. Reasons: noisy, blurred")
        result = segment("series")
        result.save("out", save="dicom-seg")
        self.assertRegex(pydicom.dcmread("out_seg.dcm").SeriesDescription, f"^mixel {result.verdict.upper()}:")

    def test_positions_are_counted_from_one_over_the_slices_that_have_frames(self):
        array = scan()
        array[:, :, 10:13] = 0
        save_series("series", array)
        write_made_up_result("series", "seg.dcm")
        frames = pydicom.dcmread("seg.dcm").PerFrameFunctionalGroupsSequence
        places = {
            (each.FrameContentSequence[0].DimensionIndexValues[1], *each.PlanePositionSequence[0].ImagePositionPatient)
            for each in frames
        }
        self.assertEqual(sorted(place[0] for place in places), list(range(1, array.any(axis=(0, 1)).sum() + 1)))

    def test_structures_and_lesions_have_their_codes_and_colours(self):
        save_series("series", scan())
        write_made_up_result("series", "seg.dcm")
        self.assertEqual(dciodvfy_errors("seg.dcm"), [])
        own = "Zo__'s_own " + "x" * 53
        remainders = {
            "Brain-Stem": 1,
            "Left-Hippocampus": 2,
            "Other-CSF": 3,
            "Right-Hippocampus": 4,
            own: 6,
            "Lesions": 5,
        }
        masks = read_segments("seg.dcm", AFFINE, scan().shape)
        self.assertEqual(list(masks), ["CSF", "GM", "WM", *remainders])
        for label, remainder in remainders.items():
            self.assert_equal(masks[label], scan() % 7 == remainder)

        seg = highdicom.seg.segread("seg.dcm")
        self.assertEqual(seg.SegmentsOverlap, "YES")
        segments = {each.SegmentLabel: each for each in seg.SegmentSequence}
        types = {label: each.SegmentedPropertyTypeCodeSequence[0] for label, each in segments.items()}
        sct = codes.SCT
        expected = {
            "GM": sct.GrayMatter,
            "Brain-Stem": sct.BrainStem,
            "Lesions": sct.Lesion,
            "Left-Hippocampus": sct.Hippocampus,
        }
        for label, code in expected.items():
            self.assertEqual(types[label].CodeValue, code.value)
        for label, side in (("Left-Hippocampus", sct.Left), ("Right-Hippocampus", sct.Right)):
            self.assertEqual(types[label].SegmentedPropertyTypeModifierCodeSequence[0].CodeValue, side.value)
        for label, rgb in (("GM", (0xD5, 0x5E, 0)), ("Left-Hippocampus", (220, 216, 20)), (own, (255, 255, 255))):
            colour = highdicom.color.CIELabColor.from_dicom_value(segments[label].RecommendedDisplayCIELabValue)
            numpy.testing.assert_allclose(colour.to_rgb(clip=True), rgb, atol=2)

    def test_an_identity_that_bends_the_standard_is_kept_as_it_is(self):
        warnings.filterwarnings("ignore", module="pydicom")
        bent = {"PatientSex": "unknown", "StudyInstanceUID": "1.02.3", "PatientAge": "41"}
        save_series("series", scan(), FrameOfReferenceUID="", LossyImageCompression="01", **bent)
        segment("series").save("out", save="dicom-seg")
        seg = pydicom.dcmread("out_seg.dcm")
        self.assertEqual({keyword: seg.get(keyword) for keyword in bent}, bent)
        self.assertEqual(seg.LossyImageCompression, "01")
        self.assertNotIn("FrameOfReferenceUID", seg)

    def test_an_archive_on_loopback_stores_it(self):
        save_series("series", scan())
        write_made_up_result("series", "seg.dcm")
        os.mkdir("archive")
        # In inetd's way storescp serves this one connection, and listens on no port of its own.
        with socket.create_server(("127.0.0.1", 0)) as server:
            server.settimeout(60)
            sender = subprocess.Popen(["storescu", "-R", "127.0.0.1", str(server.getsockname()[1]), "seg.dcm"])
            with server.accept()[0] as connection:
                subprocess.run(["storescp", "--inetd", "-od", "archive"], stdin=connection, check=True, timeout=60)
        self.assertEqual(sender.wait(60), 0)
        (stored,) = pathlib.Path("archive").iterdir()
        self.assertEqual(pydicom.dcmread(stored).PixelData, pydicom.dcmread("seg.dcm").PixelData)

    def test_is_refused_without_a_series_to_refer_to(self):
        outcome = command("segment", "t1.nii.gz", "--save", "dicom-seg", "--device", "none such", "-o", "out/sub")
        self.assertEqual(outcome.returncode, 2)
        self.assertIn("needs a DICOM series", outcome.stderr)
        with self.assertRaisesRegex(mixel.InputError, "DICOM series"):
            segment(scan(), AFFINE, save="dicom-seg", on_progress=self.fail)

        save_series("no_study", scan(), StudyInstanceUID="")
        with self.assertRaisesRegex(mixel.OutputError, "no Study Instance UID"):
            segment("no_study").save("out/sub", save="dicom-seg")
        save_series("series", scan())
        result = segment("series", save="dicom-seg")
        shutil.rmtree("series")
        with self.assertRaisesRegex(mixel.OutputError, "cannot be read again"):
            result.save("out/sub")
        save_series("series", scan(), SeriesInstanceUID="2.25.8")
        with self.assertRaisesRegex(mixel.OutputError, "was replaced"):
            result.save("out/sub")
        self.assertFalse(os.path.exists("out"))

    @unittest.skipUnless(REAL_SERIES.exists(), "the real series are absent")
    def test_real_series_give_valid_files(self):
        for name in ("siemens_enhanced_t1", "siemens_jpeg_lossless_t1_fragmented"):
            write_made_up_result(REAL_SERIES / name, name)
            self.assertEqual(dciodvfy_errors(name), [])
