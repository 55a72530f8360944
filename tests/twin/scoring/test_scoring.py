import cv2
import numpy as np
import pytest

from actors.geometry import Pose, View
from actors.messages import Alert, Delivered, Frame, Queued, Tracks
from actors.objects.windows import Searched, Verdict
from twin import Scenario
from twin.scenario.people import Person
from twin.scoring.agenda import Agenda
from twin.scoring.latecomers import admit
from twin.scoring.post import Post
from twin.scoring.referee import Referee
from twin.world import World

MIDDLE, CORNER = (260, 120, 380, 240), (0, 0, 90, 90)


@pytest.fixture
def referee_of(tmp_path):
    cv2.imwrite(str(tmp_path / "grey.png"), np.full((64, 128, 3), 100, np.uint8))

    def build(*objects, **more):
        scenario = Scenario.model_validate(
            {
                "duration": 100,
                "site": {"panorama": tmp_path / "grey.png"},
                "nodes": [{"search": {"kinds": ["dog", "cat"]}}],
                "objects": [{"kind": "dog", "picture": tmp_path / "grey.png"} | keys for keys in objects],
            }
        )
        world = World.of(scenario)
        post = Post(scenario.nodes[0], world.viewpoint((0, 0, 5)), **more)
        return Referee(Agenda(scenario, world), world, [post])

    return build


def verdict(referee, *sightings):
    for serial, (kind, time_s, bearing_deg) in enumerate(sightings):
        alert = Alert(kind, time_s, (0, 60), 1, 0.9, bearing_deg)
        referee(time_s, "node", Queued(serial, alert))
        referee(time_s + 1, "gateway", Delivered("node", serial, alert, -90))
    return referee.verdict(100)


def test_only_objects_that_are_searched_for_within_the_run_are_events(referee_of):
    referee = referee_of({"bearing_deg": 0, "start": 3}, {"kind": "hat", "at": (0, 9)}, {"at": (0, 9), "start": 100})
    assert [(event.kind, event.start_s) for event in verdict(referee)[0]] == [("dog", 3)]


def test_a_sighting_is_matched_once_by_kind_bearing_and_time(referee_of):
    referee = referee_of({"bearing_deg": 2, "start": 10, "end": 50}, {"bearing_deg": 90, "start": 50})
    wrong = ("dog", 5, 2), ("cat", 12, 2), ("dog", 13, 14), ("unusual", 14, 2), ("dog", 20, 90)
    events, alerts = verdict(referee, *wrong, ("dog", 30, 355), ("dog", 40, 2), ("dog", 70, 2), ("dog", 80, 93))
    assert [alert.event for alert in alerts] == [None] * 5 + [0, None, None, 1]
    assert [event.latency_s for event in events] == [21, 31]


def test_a_moving_object_is_matched_where_it_was_at_the_time(referee_of):
    _, alerts = verdict(referee_of({"bearing_deg": 0, "speed_deg_s": 2}), ("dog", 30, 0), ("dog", 31, 62))
    assert [alert.event for alert in alerts] == [None, 0]


@pytest.mark.parametrize(
    ("keys", "verdicts", "cause"),
    [
        ({"start": 50}, [], "not_sampled"),
        ({"bearing_deg": 90}, [], "never_in_view"),
        ({"size_deg": 1}, [Verdict(MIDDLE, "dog", 0.1, False, 0.1)], "too_small"),
        ({}, [Verdict(CORNER, "dog", 0.8, True, 0.8)], "not_examined"),
        ({}, [Verdict(MIDDLE, "cat", 0.8, True, 0.8)], "not_recognised"),
        ({}, [Verdict(MIDDLE, "dog", 0.5, True, 0.5)], "not_confirmed"),
    ],
)
def test_a_missed_object_is_put_down_to_the_farthest_that_it_got(referee_of, keys, verdicts, cause):
    referee = referee_of({"bearing_deg": 0} | keys)
    referee(1, "node", Searched(Frame(1, 1, View(640, 360)), tuple(verdicts)))
    referee(2, "node", Searched(Frame(2, 2, View(640, 360, pose=Pose(180))), ()))
    assert verdict(referee)[0][0].miss_cause == cause


def test_a_miss_is_judged_by_where_the_head_really_pointed_and_a_frame_counts_once(referee_of):
    referee = referee_of({"bearing_deg": 0}, true_view=lambda *_: View(640, 360, pose=Pose(90)))
    frame = Frame(1, 1, View(640, 360))
    referee(1, "node", Tracks(frame, ()))
    referee(2, "node", Searched(frame, ()))
    assert (verdict(referee)[0][0].miss_cause, referee.frames["node"]) == ("never_in_view", 1)


def test_zone_events_are_found_days_apart_and_only_for_those_who_touch_the_zone():
    zones = [{"name": "pad", "polygon": [[0, 5], [4, 5], [4, 9], [0, 9]]}, {"name": "wire", "line": [[6, 0], [6, 9]]}]
    people = [
        {"path": [[-10.1, y], [10, y]], "speed_m_s": speed_m_s, "start": start}
        for start, y, speed_m_s in (("1d", 7, 1), ("100d", 20, 1), ("300d", 7, 2))
    ]
    scenario = Scenario.model_validate({"duration": "365d", "zones": zones, "people": people})
    found = Agenda(scenario, World.of(scenario)).reach(scenario.duration)
    wanted = [("pad", 1, 10.25), ("wire", 1, 16.25), ("pad", 300, 5.25), ("wire", 300, 8.25)]
    assert [(truth.zone, *divmod(truth.start_s, 86400)) for truth in found] == wanted


def test_a_zone_event_is_whole_when_first_asked_about_however_long_it_lasts():
    zone = {"name": "pad", "polygon": [[0, 5], [4, 5], [4, 9], [0, 9]], "dwell": 100}
    people = [{"does": "loitering", "at": [2, 7], "duration": 500}, {"path": [[-5, 7], [9, 7]], "start": 55}]
    scenario = Scenario.model_validate({"duration": 900, "zones": [zone], "people": people})
    agenda = Agenda(scenario, World.of(scenario))
    [entry] = [agenda.truths[index] for index in agenda.at(110) if agenda.truths[index].zone]
    assert (entry.figures, entry.start_s, entry.end_s) == ((0,), pytest.approx(102, abs=2), pytest.approx(505, abs=3))


def test_someone_added_late_is_scored_as_if_scripted_without_going_over_the_whole_past(monkeypatch):
    zone = {"name": "pad", "polygon": [[0, -2], [4, -2], [4, 2], [0, 2]]}
    keys = {"duration": 3000, "zones": [zone], "traffic": [{"routes": [[[-9, 0], [9, 0]]], "per_hour": 300}]}
    guest = Person(does="loitering", at=(2, 1), start=2002)

    def facts(agenda):
        return [(each.kind, len(each.figures), each.start_s, each.end_s, each.at) for each in agenda.reach(3000)]

    scenario = Scenario.model_validate(keys)
    agenda = Agenda(scenario, world := World.of(scenario))
    for time_s in range(0, 2001, 10):
        agenda.at(time_s, 30)
    earliest_s, tracks = [], world.tracks
    monkeypatch.setattr(world, "tracks", lambda from_s, to_s: earliest_s.append(from_s) or tracks(from_s, to_s))
    admit(guest, 2000, world, agenda)
    scripted = Scenario.model_validate({**keys, "people": [guest]})
    assert facts(agenda) == facts(Agenda(scripted, World.of(scripted))) != facts(Agenda(scenario, World.of(scenario)))
    assert min(earliest_s) > 1800
