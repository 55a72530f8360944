import math
import re

import cv2
import numpy as np
import pytest

import twin
from actors.errors import InputError
from actors.geometry import Pose, wrap_deg
from hardware.checkup.calibration import calibrate
from hardware.checkup.handling import open_neck
from hardware.checkup.north import Landmark, find_north
from twin.checkup.subject import find_subject

MOUNT = (0, 0, 5)
PATCHES = {(0, 0, 255): (12, 16, 0), (0, 255, 0): (14, -9, 0), (255, 0, 0): (-10, 3, 0)}


def painted():
    """Black, with a dot of its own colour at each place."""
    sphere = np.zeros((720, 1440, 3), np.uint8)
    for colour, (east, north, _) in PATCHES.items():
        pan, tilt = math.degrees(math.atan2(east, north)), -math.degrees(math.atan2(5, math.hypot(east, north)))
        cv2.circle(
            sphere, (round(16 * (pan % 360 * 4 - 0.5)), round(16 * ((90 - tilt) * 4 - 0.5))), 64, colour, -1, 8, 4
        )
    return sphere


def north_from_the_panorama(mast, out):
    zone = {"zones": [{"name": "Store", "line": [PATCHES[255, 0, 0][:2], [-10, 9]]}], "nodes.0.camera.fov_deg": 100}
    with mast(zero_deg=137, lean_deg=4, toward_deg=60, fov_deg=100) as one:
        one.sphere = painted()
        list(calibrate(one.subject(changes=zone), out, None, only=["panorama"]))
        sweep, marks = cv2.imread(str(out / "sweep.jpg")), []
        for colour, place in PATCHES.items():
            down, across = np.nonzero(sweep[..., colour.index(255)] > 128)
            marks.append(Landmark(place, (across.mean() + 0.5, down.mean() + 0.5), True))
        north, _ = calibrate(one.subject(changes=zone), out, None, landmarks=marks[:2])
        keys = (out / "mount.txt").read_text().strip()
        assert north.cure.endswith(keys)
        zero, _, lean, toward = map(float, re.findall(r"=([-\d.]+)", keys))
        assert (zero, lean) == pytest.approx((137, 4), abs=0.3) and toward == pytest.approx(60, abs=5)
        x, y = map(round, marks[2].seen)
        drawn = [cv2.imread(str(out / name))[y, x, 2] > 150 for name in ("panorama.jpg", "aligned.jpg")]
        assert drawn == [False, True]
        # With those keys, the third landmark is in the middle of the picture.
        with open_neck(one.subject(keys).node) as neck:
            neck.move(Pose(math.degrees(math.atan2(-10, 3)), -math.degrees(math.atan2(5, math.hypot(10, 3)))))
            assert one.read().image[67:69, 119:121, 0].min() > 128


def motion_and_delay(mast, out):
    table = "pan_speeds_deg_s=" + ",".join(f"{150 * (code / 24) ** 2:.3f}" for code in range(1, 25))
    with mast(
        f"visca+udp?{table}", fov_deg=70, delay_s=0.5, speed_deg_s=150, acceleration_deg_s2=900, delay=0.2
    ) as one:
        findings = list(calibrate(one.subject(changes={"nodes.0.camera": {}}), out, None, only=["head"]))
    node = twin.Node(calibration=out, head={"speed_deg_s": 5, "watts": 7})
    assert (node.head.speed_deg_s, node.head.watts) == (pytest.approx(150, rel=0.15), 7), findings
    assert (node.head.delay, node.camera.delay) == pytest.approx((0.2, 0.5), abs=0.15)
    assert node.camera.fov_deg == pytest.approx(70, abs=2)
    [speeds] = [finding.cure.partition("=")[2].split(",") for finding in findings if "speeds" in finding.cure]
    assert float(speeds[11]) == pytest.approx(150 / 4, rel=0.15)


def no_position(mast, out):
    with mast("pelco?position=false") as one:
        [finding] = calibrate(one.subject("position=false"), out, None, only=["head"])
    assert finding.verdict == "unknown" and not list(out.iterdir())


@pytest.mark.parametrize("case", [north_from_the_panorama, motion_and_delay, no_position])
def test_a_head_is_measured_as_it_really_is(mast, abreast, tmp_path, case):
    abreast(lambda script: script(mast, tmp_path / script.__name__), case)


def test_a_level_mast_turned_a_quarter_has_its_zero_in_the_east():
    mounting, offs_deg = find_north(MOUNT, [(10, 0, 5), (0, -5, 0)], [(0, 0), (90, -45)])
    assert (mounting.zero_deg, mounting.lean_deg, max(offs_deg)) == pytest.approx((90, 0, 0), abs=0.01)


def test_three_landmarks_also_tell_the_zero_of_the_tilt():
    mounting, _ = find_north(MOUNT, [(0, 9, 5), (9, 0, 5), (-9, -9, 5)], [(170, 6), (-100, 6), (35, 6)])
    assert (wrap_deg(mounting.zero_deg + 170), mounting.tilt_zero_deg) == pytest.approx((0, -6), abs=0.01)


def test_landmarks_in_degrees_are_the_heads_own_and_need_no_device(tmp_path):
    subject = find_subject().fitted({"head": f"pelco://{tmp_path}/absent?invert_pan&zero_deg=33"})
    marks = [Landmark.parse(text) for text in ("10,0,5@0,0deg", " 0, -5 @ -90, -45 deg")]
    [finding] = calibrate(subject, tmp_path / "out", None, landmarks=marks)
    assert "zero_deg=90.00&tilt_zero_deg=0.00&lean_deg=0.00" in finding.cure
    with pytest.raises(InputError, match="add --overwrite"):
        list(calibrate(subject, tmp_path / "out", None, landmarks=marks))


def test_landmarks_that_disagree_give_no_keys(tmp_path):
    marks = [Landmark.parse(text) for text in ("10,0,5@0,0deg", "0,-5,5@80,0deg")]
    [finding] = calibrate(find_subject(), tmp_path, None, landmarks=marks)
    assert finding.verdict == "fix" and "5.0° and 5.0° off" in finding.found and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("texts", "cure"),
    [
        (["10,0@0,0deg"], "at least twice"),
        (["10,0@0,0", "0,10@9,9"], "cannot be read"),
        (["10,0,5@0,0deg", "-30,1,5@180,0deg"], "nearly in line"),
        (["0,0,5@0,0deg", "0,10@9,9deg"], "farther one"),
        (["10,0,5@0,0deg", "0,10,5@-90,50deg"], "lean by 50°"),
        (["10,0@5,5px", "0,10@9,9px"], "no panorama"),
    ],
)
def test_useless_landmarks_are_refused(tmp_path, texts, cure):
    with pytest.raises(InputError, match=cure):
        list(calibrate(find_subject(), tmp_path, None, landmarks=[Landmark.parse(text) for text in texts]))


def test_a_panorama_from_a_newer_release_is_refused_for_that_reason(tmp_path):
    (tmp_path / "sweep.json").write_text('{"format": 2, "rows": []}')
    marks = [Landmark.parse(text) for text in ("10,0@5,5px", "0,10@9,9px")]
    with pytest.raises(InputError, match=r"sweep\.json has format 2.*upgrade"):
        list(calibrate(find_subject(), tmp_path, None, landmarks=marks))
