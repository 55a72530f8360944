import cv2
import numpy as np
import pytest

from actors.errors import InputError
from hardware.footage import open_footage


def write_video(path, frames=30, fps=10):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), fps, (64, 48))
    for number in range(frames):
        writer.write(np.full((48, 64, 3), 8 * number, np.uint8))
    writer.release()
    return path


def test_frames_count_from_one_and_carry_the_file_s_times(tmp_path):
    footage = open_footage(write_video(tmp_path / "caméra 1.avi"), 30)
    seen = [(p.number, round(p.time_s, 3), round(p.image.mean() / 8)) for p in footage.pictures(12)]
    assert (seen, footage.notes) == ([(1, 0, 0), (13, 1.2, 12), (25, 2.4, 24)], [])


def test_a_jpeg_with_damaged_bytes_in_a_video_is_still_given_and_gets_a_note(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (96, 128, 3), np.uint8)
    jpeg = cv2.imencode(".jpg", noise)[1].tobytes()
    (path := tmp_path / "a.mjpeg").write_bytes(jpeg + jpeg[:4000] + jpeg[6000:] + jpeg)
    footage = open_footage(path, 30)
    first, second, third = (picture.image for picture in footage.pictures(1))
    assert np.array_equal(first, third) and np.array_equal(first[:8], second[:8])
    assert "damaged" in footage.notes[-1]


@pytest.mark.parametrize(("name", "content"), [("a.mp4", b""), ("a.mp4", b"hello" * 999), ("a.txt", b"hello\n" * 999)])
def test_a_file_that_is_no_video_is_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match="not a video"):
        open_footage(tmp_path / name, 30)


def test_images_come_in_natural_order_at_the_sequence_s_rate(tmp_path):
    (folder := tmp_path / "img1").mkdir()
    for number in (1, 2, 10):
        cv2.imwrite(str(folder / f"Frame{number}.PNG"), np.full((8, 8), number, np.uint8))
    (folder / "._Frame1.PNG").write_bytes(b"a Mac's leftovers")
    assert "30 a second" in open_footage(folder, 30).notes[0]
    (tmp_path / "seqinfo.ini").write_text("[Sequence]\nframeRate=4\n")
    seen = [(p.time_s, p.image[0, 0].tolist()) for p in open_footage(folder, 30).pictures(1)]
    assert seen == [(0, [1] * 3), (0.25, [2] * 3), (0.5, [10] * 3)]


def test_twelve_bits_in_sixteen_fill_the_range(tmp_path):
    cv2.imwrite(str(tmp_path / "1.png"), np.array([[0, 2048, 4095]], np.uint16))
    assert next(open_footage(tmp_path, 30).pictures(1)).image[0, :, 0].tolist() == [0, 128, 255]
