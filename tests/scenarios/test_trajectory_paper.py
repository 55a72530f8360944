from pathlib import Path

import cv2
import numpy as np
import pytest

from actors.vision.detector import OnnxDetector
from hardware.footage.video import VideoFile
from scenarios.studies.clips import Clip, auc, read_clips
from scenarios.studies.trajectory_paper import study
from twin import InputError


def test_auc_is_the_share_of_pairs_in_the_right_order_and_leaves_unscored_frames_out():
    abnormal, scored = np.array([0, 0, 1, 1, 1], bool), np.array([1, 1, 1, 1, 0], bool)
    clip = Clip(Path(), "", 10, abnormal, scored, ~abnormal)
    assert auc([clip], [np.array([1, 2, 2, 3, 0.0])]) == 3.5 / 4


def test_a_folder_without_the_clips_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"ucsd_ped1.labels\.csv"):
        study(tmp_path)


@pytest.mark.parametrize(("row", "cause"), [("Total,1,9", "no .mp4"), ("a,0,9", "from 1"), ("a,9,1", "frames 9 to 1")])
def test_a_label_that_marks_no_clip_or_no_frame_is_refused_with_its_line(tmp_path, row, cause):
    (tmp_path / "a.mp4").touch()
    (tmp_path / "labels.csv").write_text(f"clip,first_frame,last_frame\na,1,9\n{row}\n")
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        read_clips(tmp_path)


def test_the_study_meets_eq_5_and_scores_both_methods_on_the_clips_that_it_names(data, tmp_path, monkeypatch):
    """On a short stretch of UMN's first escape, which also stands in for Ped1. A picture is searched only once."""
    found, detect = {}, OnnxDetector.detect

    def once(detector, image, scale=None):
        if (key := (id(detector), hash(image.tobytes()), scale)) not in found:
            found[key] = detector, detect(detector, image, scale)
        return found[key][1].copy()

    monkeypatch.setattr(OnnxDetector, "detect", once)
    pictures = [picture.image for picture in VideoFile(data / "data/umn/clip01.mp4").pictures(3)][135:180]
    for name in ("ucsd_ped1", "umn"):
        (tmp_path / name).mkdir()
        labels = "clip,first_frame,last_frame,unscored_frames,scene\nshort,32,45,0,1\n"
        (tmp_path / name / "labels.csv").write_text(labels)
        writer = cv2.VideoWriter(str(tmp_path / name / "short.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 10, (320, 240))
        for picture in pictures:
            writer.write(picture)
        writer.release()
    rates, timings, grid, methods = study(tmp_path, data / "models/ssd_mobilenet_v1.onnx")
    assert [twin for *_, twin in rates.rows] == pytest.approx([7.46, 5.81, 3.5, 2.5], rel=0.1)
    assert [row[4] for row in timings.rows] == [38, 31]
    assert [row[4] is None for row in grid.rows] == [True] * 6 + [False] * 6
    assert methods.rows[-1][2] > 0.9
    assert "UMN: short." in methods.note
