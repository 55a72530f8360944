import math

import cv2
import numpy as np
import onnxruntime
import pytest

from actors.errors import InputError
from actors.geometry import Pose, View
from twin.scenario.people import Person
from twin.world import World

MOUNT = (0, 0, 5)
STANDING_S = 6.0


def looking(pan_deg, tilt_deg=-18, zoom=1):
    return View(640, 360, 60, Pose(pan_deg, tilt_deg, zoom))


def with_someone_at(site, place, mount=MOUNT):
    return World(site, [Person(does="loitering", at=place, height_m=1.8, duration=9)], seed=1).viewpoint(mount)


def change(camera, view):
    return cv2.absdiff(camera.render(view, STANDING_S), camera.background(view)).max(axis=2)


def colour_at(camera, place):
    east, north, up = np.subtract(place, MOUNT)
    view = looking(math.degrees(math.atan2(east, north)), math.degrees(math.atan2(up, math.hypot(east, north))))
    return camera.background(view)[177:183, 317:323].mean(axis=(0, 1))


@pytest.fixture(scope="module")
def empty(yard):
    return World(yard, [], seed=1).viewpoint(MOUNT)


def test_things_are_where_the_site_puts_them(empty):
    sky, grass, paving, brick = (colour_at(empty, at) for at in [(0, 9, 12), (-6, 6, 0), (-10, 0, 0), (1.4, -17, 3)])
    assert sky.argmax() == 0
    assert grass.argmax() == 1
    assert np.ptp(paving) < 15
    assert brick.argmax() == 2


def test_a_house_casts_its_shadow_away_from_the_south_western_sun(empty):
    assert colour_at(empty, (3, -16, 0)).sum() < 0.75 * colour_at(empty, (-6, -16, 0)).sum()


def test_no_seam_shows_due_south(empty):
    steps = np.abs(np.diff(empty.background(looking(180, 0)).astype(int), axis=1)).mean(axis=(0, 2))
    assert steps[318:322].max() < 2 * steps.mean()


def test_a_true_box_matches_a_pinhole_camera_and_the_drawn_figure(yard):
    camera = with_someone_at(yard, (0, 14))
    (truth,) = camera.truth(View(640, 720), STANDING_S)
    focal_px = 320 / math.tan(math.radians(30))
    assert truth.box[1] == pytest.approx(360 + focal_px * 3.2 / 14, abs=2)
    assert truth.box[3] == pytest.approx(360 + focal_px * 5 / 14, abs=4)
    assert truth.visible == 1
    view = looking(0, -18, zoom=2)
    x, y, width, height = cv2.boundingRect((change(camera, view) > 20).astype(np.uint8))
    left, top, _, bottom = camera.truth(view, STANDING_S)[0].box
    assert (x, y, y + height) == pytest.approx((left, top, bottom), abs=3)
    assert width > 30


def test_the_edge_of_the_picture_lowers_visibility_but_does_not_clip_the_box(yard):
    (truth,) = with_someone_at(yard, (0, 14)).truth(looking(0, 1.6), STANDING_S)
    assert truth.box[1] < 360 < truth.box[3]
    assert 0.3 < truth.visible < 0.7


def test_nobody_is_reported_behind_the_camera(yard):
    assert with_someone_at(yard, (0, 14)).truth(looking(180), STANDING_S) == []


def test_a_wall_hides_someone_and_their_shadow(yard):
    camera = with_someone_at(yard, (11, 0))
    assert camera.truth(looking(90), STANDING_S)[0].visible == 0
    assert not change(camera, looking(90)).any()


def test_a_wall_hides_only_what_is_below_the_line_of_sight(yard):
    # From 5 m up, the line over a 3 m wall 10 m away is down to 0.9 m at 20.5 m.
    (truth,) = with_someone_at(yard, (20.5, 0)).truth(looking(90), STANDING_S)
    assert 0.35 < truth.visible < 0.7


def test_bars_cross_someone_behind_a_fence_but_leave_most_of_them(yard):
    camera, view = with_someone_at(yard, (2.2, 18.4)), looking(7, -13, zoom=3)
    (truth,) = camera.truth(view, STANDING_S)
    assert truth.visible == 1
    # Bars stand out as dark columns of the bare view. Over the trunk, the figure changes those columns less.
    left, top, right, bottom = truth.box
    middle, height = round((left + right) / 2), bottom - top
    trunk = np.s_[round(top + 0.25 * height) : round(top + 0.4 * height), middle - 9 : middle + 9]
    gaps = camera.background(view)[trunk].mean(axis=(0, 2))
    shown = change(camera, view)[trunk].mean(axis=0)
    assert 0.3 < shown[gaps.argmin()] / shown[gaps.argmax()] < 0.9


def test_a_frame_depends_on_its_arguments_alone(yard):
    camera = World(yard, [Person(does="gathering", at=(0, 12))], seed=3).viewpoint(MOUNT)
    first = camera.render(looking(0), 3.0)
    kept = first.copy()
    first[:] = 0
    assert not np.array_equal(camera.render(looking(0), 4.0), kept)
    camera.render(looking(20, -30, 2), 9.0)
    again = camera.render(looking(0), 3.0)
    assert np.array_equal(again, kept)
    assert (again.shape, again.dtype, again.flags.c_contiguous) == ((360, 640, 3), np.uint8, True)


def test_someone_under_the_mast_is_seen_from_above(yard):
    camera = with_someone_at(yard, (0, 0))
    assert camera.truth(looking(0, -90), STANDING_S)[0].visible == 1
    assert change(camera, looking(0, -90))[170:190, 310:330].mean() > 10


@pytest.mark.parametrize("mount", [(0, -20, 3), (0, -17, 3)])
def test_a_camera_inside_a_building_or_its_wall_is_refused(yard, mount):
    with pytest.raises(InputError, match=r"inside site.buildings\[0\].*above 5 m"):
        World(yard, [], seed=1).viewpoint(mount)


def test_yolox_finds_people_behind_and_on_a_fence(yard, data):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = onnxruntime.InferenceSession(data / "models" / "yolox_nano.onnx", options)
    jumps = [Person(does="fence_jump", start=20 * i, path=[(i - 5, 21), (i - 5, 16)]) for i in range(10)]
    world = World(yard, jumps, seed=1)
    camera, scores = world.viewpoint(MOUNT), []
    for time_s in [incident.start_s + after_s for incident in world.incidents for after_s in (-1.5, 1.5)]:
        square = np.full((416, 416, 3), 114, np.uint8)
        square[:234] = cv2.resize(camera.render(looking(0), time_s), (416, 234))
        cells = model.run(None, {model.get_inputs()[0].name: cv2.dnn.blobFromImage(square)})[0][0]
        scores.append((cells[:, 4] * cells[:, 5]).max())
    assert np.mean(np.array(scores) > 0.4) >= 0.9


def test_someone_added_to_a_run_under_way_shows_in_a_view_that_was_already_drawn(yard):
    world = World(yard, [Person(does="loitering", at=(-3, 14))], seed=1)
    camera, view = world.viewpoint(MOUNT), looking(0)
    alone = camera.render(view, STANDING_S)
    with pytest.raises(InputError, match=r"people\[1\].*inside a building"):
        world.add_person(Person(does="loitering", at=(0, -20)))
    world.add_person(Person(does="loitering", at=(3, 14)))
    assert [incident.person for incident in world.incidents] == [0, 1]
    assert [box.figure for box in camera.truth(view, STANDING_S)] == [0, 1]
    assert np.nonzero(camera.render(view, STANDING_S) != alone)[1].min() > 320
