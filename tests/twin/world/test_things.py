import math

import cv2
import numpy as np
import pytest
import trimesh
from pydantic import ValidationError
from scipy.interpolate import PchipInterpolator

from actors.errors import InputError
from actors.geometry import Pose, View
from actors.objects.classifier import load_classifier
from actors.objects.kinds import KINDS, Kinds
from twin import Person, Scenario, Site, Thing
from twin.world import World
from twin.world.things.modelling import curve

MOUNT, MAST = (0, 0, 2), (0, 0, 5)
NORTH = View(640, 360, 60, Pose(0, -10))
FOCAL_PX = 320 / math.tan(math.radians(30))


@pytest.fixture
def grey(tmp_path):
    cv2.imwrite(str(tmp_path / "grey.png"), np.full((64, 128, 3), 100, np.uint8))
    return Site(panorama=tmp_path / "grey.png")


@pytest.fixture
def card(tmp_path):
    """Red on the left and blue on the right, twice as wide as high, in a green margin that is transparent."""
    picture = np.full((140, 260, 4), (0, 255, 0, 0), np.uint8)
    picture[10:110, 20:120], picture[10:110, 120:220] = (0, 0, 250, 255), (250, 0, 0, 255)
    cv2.imwrite(str(tmp_path / "card.png"), picture)
    return tmp_path / "card.png"


def seen_from(site, *things, people=()):
    mount = MOUNT if site.panorama else MAST
    return World(site, people, 0, objects=things, origin=mount).viewpoint(mount)


def drawn_box(image):
    x, y, width, height = cv2.boundingRect((np.abs(image.astype(int) - 100).max(axis=-1) > 40).view(np.uint8))
    return x, y, x + width, y + height


def test_a_picture_shows_at_its_bearing_and_size_in_its_own_colours(grey, card):
    camera = seen_from(grey, Thing(kind="card", picture=card, bearing_deg=100, tilt_deg=-10, size_deg=20))
    view, half_px = View(640, 360, 60, Pose(100, -10)), FOCAL_PX * math.tan(math.radians(10))
    image, wanted = camera.render(view, 0), (320 - half_px, 180 - half_px / 2, 320 + half_px, 180 + half_px / 2)
    assert drawn_box(image) == pytest.approx(wanted, abs=1)
    assert camera.things(view, 0)[0].box == pytest.approx(wanted, abs=1)
    assert image[180, [280, 360]].tolist() == [[0, 0, 250], [250, 0, 0]]
    assert image[..., 1].max() == 100


@pytest.mark.parametrize("pose", [Pose(22, -22), Pose(-20, 0), Pose(2, -9, 2.5)])
def test_the_true_box_is_what_is_drawn_from_any_pose(grey, card, pose):
    camera, view = (
        seen_from(grey, Thing(kind="card", picture=card, bearing_deg=0, tilt_deg=-10)),
        View(640, 360, 60, pose),
    )
    assert camera.things(view, 0)[0].box == pytest.approx(drawn_box(camera.render(view, 0)), abs=1.6)


def test_an_object_comes_follows_its_path_waits_at_its_end_and_goes(grey, card):
    thing = Thing(kind="dog", picture=card, path=((-2, 10), (2, 10)), speed_m_s=2, start=5, end=20)
    camera, view = seen_from(grey, thing), View(640, 360, 60)
    across = [[(each.box[0] + each.box[2]) / 2 for each in camera.things(view, at_s)] for at_s in (4.9, 5, 6, 19, 20)]
    assert across == [[], *([pytest.approx(320 + FOCAL_PX * x / 10, abs=2)] for x in (-2, 0, 2)), []]
    assert (camera.render(view, 20) == 100).all()


def test_a_small_picture_is_averaged_and_not_sampled(grey, tmp_path):
    cv2.imwrite(str(tmp_path / "checks.png"), (np.indices((301, 301)).sum(axis=0) % 2 * 250).astype(np.uint8))
    thing = Thing(kind="card", picture=tmp_path / "checks.png", bearing_deg=0, tilt_deg=-10, size_deg=1.5)
    assert seen_from(grey, thing).render(NORTH, 0)[176:184, 316:324] == pytest.approx(125, abs=3)


def test_a_moving_object_is_smeared_over_the_exposure(grey, card):
    camera = seen_from(grey, Thing(kind="card", picture=card, bearing_deg=-10, tilt_deg=-10, speed_deg_s=10))
    mixed = [(camera.render(NORTH, 1, exposure_s)[180, 300:340, ::2] > 5).all(axis=1).sum() for exposure_s in (0, 0.1)]
    assert mixed == pytest.approx([1, FOCAL_PX * math.radians(1)], abs=1.5)


@pytest.mark.parametrize(("north_m", "in_front"), [(8, True), (12, False)])
def test_the_nearer_of_an_object_and_a_person_hides_the_other(grey, card, north_m, in_front):
    walker = Person(path=((-2, 10), (2, 10)), speed_m_s=1)
    camera = seen_from(grey, Thing(kind="card", picture=card, at=(1, north_m), size_m=4), people=[walker])
    x1, y1, x2, y2 = camera.truth(NORTH, 2)[0].box
    chest = camera.render(NORTH, 2)[round(0.65 * y1 + 0.35 * y2), round((x1 + x2) / 2)]
    assert (chest.tolist() == [0, 0, 250]) == in_front


def test_a_wall_hides_an_object_behind_it_and_night_greys_one_before_it(yard, card):
    things = [Thing(kind="card", picture=card, at=at, size_m=1.5) for at in ((12, -2), (8.5, 1))]
    view = View(640, 360, 60, Pose(90, -20))
    assert np.array_equal(*(seen_from(yard, *some).render(view, 0) for some in ([], things[:1])))
    assert [each.visible for each in seen_from(yard, *things).things(view, 0)] == pytest.approx([0, 1])
    world = World.of(Scenario.model_validate({"site": yard, "objects": things, "start_time": "01:00"}))
    dark, infrared = (world.viewpoint(MAST, range_m) for range_m in (0, 30))
    x1, y1, x2, y2 = map(round, dark.things(view, 0)[1].box)
    inside = np.s_[y1 + 3 : y2 - 3, x1 + 3 : x2 - 3]
    assert dark.render(view, 0)[inside].max() < 25
    assert np.ptp(infrared.render(view, 0)[inside], axis=-1).max() == 0 < infrared.render(view, 0)[inside].min() - 50


@pytest.mark.parametrize(("heading_deg", "width_m", "channel"), [(None, 2, 2), (0, 2, 0), (90, 0.5, 1)])
def test_a_mesh_keeps_its_size_and_turns_its_front_to_its_heading(grey, tmp_path, heading_deg, width_m, channel):
    crate = trimesh.creation.box((2, 1, 0.5))  # glTF: y is up, and the front is +z
    crate.unmerge_vertices()
    towards = crate.face_normals[:, 2].repeat(3)
    crate.visual.vertex_colors = (200 * np.c_[towards > 0.5, abs(towards) < 0.5, towards < -0.5]).astype(np.uint8)
    crate.export(tmp_path / "crate.glb")
    thing = Thing(kind="crate", mesh=tmp_path / "crate.glb", at=(0, 10), above_m=1.5, heading_deg=heading_deg)
    camera = seen_from(grey, thing)
    x1, y1, x2, y2 = camera.things(View(640, 360, 60), 0)[0].box
    assert (x2 - x1, y2 - y1) == pytest.approx(
        (FOCAL_PX * width_m / 10, FOCAL_PX / 10), rel=0.12
    )  # it is 2 m long, at 10 m
    assert camera.render(View(640, 360, 60), 0)[180, 320].argmax() == channel


@pytest.mark.parametrize("kind", KINDS)
def test_the_classifier_recognises_each_built_in_object(yard, kind):
    camera, view = seen_from(yard, Thing(kind=kind, at=(4, 11), size_deg=12)), View(640, 480, 64, Pose(20, -15))
    x1, y1, x2, y2 = camera.things(view, 0)[0].box
    window = (x1 + x2) / 2 - 65, (y1 + y2) / 2 - 65, (x1 + x2) / 2 + 65, (y1 + y2) / 2 + 65
    assert Kinds([kind]).probabilities(load_classifier().classify(camera.render(view, 0), [window])) > 0.4


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({}, "exactly one of"),
        ({"at": (0, 5), "bearing_deg": 3}, "exactly one of"),
        ({"at": (0, 5), "speed_m_s": 1}, "`speed_m_s` goes with `path`"),
        ({"at": (0, 5), "start": 9, "end": "9s"}, "`end` is not after"),
        ({"at": (0, 5), "size_m": 1, "size_deg": 5}, "cannot both"),
        ({"at": (0, 5), "kind": "fox"}, "give a `picture` or `mesh`"),
    ],
)
def test_an_object_that_cannot_be_placed_is_refused(keys, complaint):
    with pytest.raises(ValidationError, match=complaint):
        Thing.model_validate({"kind": "dog"} | keys)


def test_a_bad_picture_or_a_bearing_on_a_built_site_is_refused_by_its_entry(grey, tmp_path):
    cv2.imwrite(str(tmp_path / "clear.png"), np.zeros((4, 4, 4), np.uint8))
    (tmp_path / "notes.png").write_text("not a picture")
    for name, complaint in (("clear.png", "transparent all over"), ("notes.png", "cannot be read")):
        with pytest.raises(InputError, match=rf"objects\[0\] \(dog\).*{name}.*{complaint}"):
            seen_from(grey, Thing(kind="dog", picture=tmp_path / name, at=(0, 5)))
    with pytest.raises(InputError, match="place it with `at`"):
        seen_from(Site(), Thing(kind="dog", bearing_deg=0))


def test_a_week_is_skipped_to_the_next_warm_body():
    nuisances = [{"kind": "dog", "path": [[0, 5], [9, 5]], "start": "2d"}, {"kind": "rain"}]
    people = [{"path": [[0, 9], [9, 9]], "start": "1d"}]
    world = World.of(Scenario.model_validate({"duration": "7d", "people": people, "nuisances": nuisances}))
    assert [world.next_body_s(at_s) for at_s in (0, 86401, 90000, 200000)] == [86400, 86401, 172800, math.inf]
    assert [[kind for kind, _ in world.warm_bodies(at_s)] for at_s in (0, 86401, 172801)] == [[], ["person"], ["dog"]]


@pytest.mark.parametrize("knots", [2, 3, 7])
def test_the_curves_of_built_in_objects_are_scipy_s_pchip(knots):
    rows = np.random.default_rng(knots).integers(-4, 5, (knots, 100))
    wanted = PchipInterpolator(np.arange(knots), rows)(np.linspace(0, knots - 1, 50))
    np.testing.assert_allclose(curve(rows, 50), wanted, atol=1e-12)
