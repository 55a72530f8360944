from datetime import UTC, datetime

import cv2
import numpy as np
import pytest

from actors.geometry import Pose, View
from actors.schedule import Location
from twin import Person, Scenario
from twin.scenario.site import Lamp
from twin.world import World
from twin.world.calendar import Calendar
from twin.world.light.hour import Lighting

MOUNT = (0, 0, 5)
NORTH = View(640, 360, 60, Pose(0, -18))
STANDING_S = 6.0


def at_night(site, people=(), infrared_m=0, start_time="02:00"):
    return World.of(Scenario(site=site, people=people, start_time=start_time)).viewpoint(MOUNT, infrared_m)


def level_at(image, place):
    (x, y), _ = NORTH.project(np.subtract(place, MOUNT))
    return image[round(y) - 3 : round(y) + 4, round(x) - 3 : round(x) + 4].mean()


def test_the_picture_fades_through_dusk_and_comes_back_at_dawn_within_one_run(yard):
    camera = at_night(yard, start_time="12:00")
    noon, sunset, dusk, midnight, morning = (camera.background(NORTH, h * 3600) for h in (0, 6.1, 6.7, 12, 22))
    assert noon.mean() > sunset.mean() > dusk.mean() > 3 * midnight.mean()
    assert midnight.mean() < 12
    assert np.array_equal(morning, noon)


def test_the_suns_shadows_go_with_the_sun(yard):
    view = View(640, 360, 60, Pose(180, -18))
    (shaded, sunny), _ = view.project(np.subtract([(3, -16, 0), (-6, -16, 0)], MOUNT))
    image = cv2.blur(at_night(yard, start_time="18:15").background(view), (9, 5)).sum(axis=2)
    assert image[int(shaded[1]), int(shaded[0])] / image[int(sunny[1]), int(sunny[0])] == pytest.approx(1, abs=0.15)


def test_infrared_and_lamps_come_on_at_civil_dusk_and_lamps_keep_their_hours():
    # At the equator on an equinox the sun sets at 18:07 on the meridian, and sinks 6° in 24 minutes.
    calendar = Calendar(datetime(2025, 3, 20, 18, tzinfo=UTC), Location(latitude_deg=0))
    lighting = Lighting(calendar, [Lamp(at=(0, 0)), Lamp(at=(9, 0), hours="19:00-20:00")], infrared_m=20)
    lights = [lighting.at(minute * 60) for minute in (25, 35, 61, 121)]
    assert [(light.infrared_m, len(light.lamps)) for light in lights] == [(0, 0), (20, 1), (20, 2), (20, 1)]


def test_a_lamp_lights_a_pool_of_ground_and_whoever_stands_in_it(yard):
    camera = at_night(yard, [Person(does="loitering", at=at) for at in ((-4, 15), (8, 15))], start_time="03:30")
    image = camera.background(NORTH)
    assert level_at(image, (-4, 12, 0)) > 2 * level_at(image, (1, 12, 0)) > 2 * level_at(image, (6, 12, 0))
    near, far = camera.truth(NORTH, STANDING_S)
    assert near.lit > 0.7 > 0.3 > far.lit


def test_infrared_is_grey_and_people_fade_out_beyond_its_range(yard):
    places = (-2, 9), (2, 14.5), (8, 28)
    camera = at_night(yard, [Person(does="loitering", at=at) for at in places], infrared_m=15)
    image, empty = camera.render(NORTH, STANDING_S), camera.background(NORTH)
    assert not np.ptp(image, axis=2).any()
    near, at_range, beyond = (level_at(cv2.absdiff(image, empty), (*at, 1.2)) for at in places)
    assert min(near, at_range) > 15 > 8 > beyond
    near, at_range, beyond = (box.lit for box in camera.truth(NORTH, STANDING_S))
    assert near > 0.6 > at_range > 0.3 > 0.15 > beyond


def test_a_night_view_does_not_depend_on_the_views_before_it(yard):
    south, panned = View(640, 360, 60, Pose(179, -30)), at_night(yard, infrared_m=30)
    for pan_deg in range(90, 270, 20):
        panned.background(View(640, 360, 60, Pose(pan_deg, -18)))
    assert np.array_equal(panned.background(south), at_night(yard, infrared_m=30).background(south))


def test_a_long_exposure_spreads_a_runner_over_the_distance_run(yard):
    camera = World(yard, [Person(does="running", path=[(-5, 12), (5, 12)], speed_m_s=5)], 1).viewpoint(MOUNT)
    changes = (cv2.absdiff(camera.render(NORTH, 1, exposure_s), camera.background(NORTH)) for exposure_s in (0, 0.1))
    sharp, blurred = (np.ptp(np.nonzero(change[160:200] > 2)[1]) for change in changes)
    assert blurred - sharp == pytest.approx(0.5 * 554 / 12.6, abs=7)  # Half a metre, 12.6 m from a 554 px lens.
