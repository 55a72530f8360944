import cv2
import numpy as np
import pytest
from pydantic import ValidationError

from actors.geometry import Pose, View
from scenarios.farm_night import night
from twin import Nuisance, Scenario, Site, load
from twin.scoring.agenda import Agenda
from twin.world import World
from twin.world.layout import Layout
from twin.world.nuisances.programme import Programme

NORTH = View(640, 360, 60, Pose(0, -18))
PATH = [(-4, 12), (4, 12)]


def world_with(site, start_time="12:00", **keys):
    return World.of(Scenario(site=site, start_time=start_time, nuisances=[Nuisance(**keys)]))


def change(world, time_s, view=NORTH, infrared_m=30):
    camera = world.viewpoint((0, 0, 5), infrared_m)
    return cv2.absdiff(camera.render(view, time_s), camera.background(view, time_s)).max(axis=2)


def test_a_dog_is_drawn_long_and_low_and_is_no_person(yard):
    world = world_with(yard, kind="dog", path=PATH)
    _, _, width, height = cv2.boundingRect((change(world, 0.8) > 15).astype(np.uint8))
    assert 75 > width > height > 15  # From nose to tail it is under 1.7 m, at 43 px a metre.
    assert (world.positions(0.8), world.incidents, world.viewpoint((0, 0, 5)).truth(NORTH, 0.8)) == ({}, (), [])


def test_wind_moves_a_trees_crown_and_nothing_else(yard):
    view = View(640, 360, 60, Pose(-68, -5))
    rows, columns = np.nonzero(change(world_with(yard, kind="wind", strength=1), 10, view) > 10)
    # The 7 m tree is 27 m away in the middle of the view: 20 px a metre.
    assert len(rows) > 500
    assert np.abs(columns - 320).max() < 75
    assert 75 < rows.min() < rows.max() < 220


def test_rain_is_brighter_in_infrared_than_by_day_and_new_in_each_frame(yard):
    by_day, by_night = (world_with(yard, start, kind="rain", strength=1, duration=60) for start in ("12:00", "02:00"))
    streaks = change(by_night, 10)
    assert streaks.mean() > 2 * change(by_day, 10).mean() > 0
    assert np.array_equal(change(by_night, 10), streaks)
    assert np.corrcoef(streaks.ravel(), change(by_night, 10.125).ravel())[0, 1] < 0.1
    assert not change(by_night, 61).any()


def test_headlights_light_the_ground_ahead_and_dazzle_only_when_they_face_the_camera(yard):
    coming, going = (
        change(world_with(yard, "02:00", kind="headlights", path=path), 0.01, infrared_m=0)
        for path in ([(0, 22), (0, 10)], [(0, 22), (0, 34)])
    )
    assert coming[200:].mean() > 30 > 10 > going[200:].mean()
    assert coming.max() > 230


def test_a_nuisance_comes_back_at_its_mean_interval():
    programme = Programme(Layout(Site()), [Nuisance(kind="rain", duration=100, every=300)], 1, 100_000)
    assert np.mean([programme.at(time_s).rain > 0 for time_s in range(0, 100_000, 25)]) == pytest.approx(0.25, abs=0.04)


@pytest.mark.parametrize(
    ("keys", "cure"),
    [
        ({"kind": "dog"}, "needs `path`: add a line"),
        ({"kind": "rain", "path": PATH}, "does not use `path`"),
        ({"kind": "headlights", "path": PATH, "strength": 1}, "does not use `strength`"),
        ({"kind": "rain", "every": "1h"}, "add `duration`"),
        ({"kind": "wind"}, "add `site.trees`"),
    ],
)
def test_a_nuisance_that_cannot_be_acted_is_refused_with_the_cure(keys, cure):
    with pytest.raises(ValidationError, match=cure):
        Scenario(nuisances=[keys])


@pytest.mark.parametrize("scenario", [load("farm-night"), night(3, "30min", 30)], ids=["built in", "long"])
def test_each_farm_intruder_enters_the_zone_once_and_walks_through_no_wall(scenario):
    found = Agenda(scenario, World.of(scenario)).reach(scenario.duration)
    assert [truth.kind for truth in found] == ["zone_entry"] * len(scenario.people) != []
    assert all(Layout(scenario.site).is_clear(np.array(person.path)) for person in scenario.people)
    assert {nuisance.kind for nuisance in scenario.nuisances} == {"dog", "wind", "rain", "headlights"}
