"""A simulation, through the interface that the control room uses."""

import json
import math
import shutil

import numpy as np
import pytest

from actors.actor import Move
from actors.geometry import Pose, View
from actors.messages import Frame, Tracks, Trouble
from actors.objects.windows import Searched, Verdict
from twin import Fault, InputError, Node, Person, Scenario, Simulation, open_recording, open_session, replay, run
from twin.control.keeping import Keeping
from twin.control.logbook import Logbook
from twin.control.requests import Intrusion, Nudge, Seek, Step
from twin.recording.commands import Command, FaultAdded, PersonAdded, Steered
from twin.scenario.loading import changed


def watched(scenario, step_s):
    """With a break after every thirtieth event, too."""
    overviews, events = [], iter(range(10**9))
    with open_session(scenario) as session:
        while not session.finished:
            session.advance(step_s, lambda: next(events) % 30 == 29)
            overviews.append(session.overview())
        return session.close().summary, overviews


def lines(session):
    return [(entry.status, entry.title) for entry in session.overview().timeline if entry.status != "command"]


def pose(session):
    return session.overview().glimpses["gate"].view.pose


def test_watching_a_rendered_run_changes_nothing_and_shows_its_very_frames():
    runner = Person(does="running", start=0.2, path=[(-5, 12), (5, 12)])
    scenario = Scenario(duration=2.5, nodes=[Node(patrol={"kind": "sweep", "speed_deg_s": 4})], people=[runner])
    summary, overviews = watched(scenario, 0.3)
    assert summary["digest"] == run(scenario).digest
    last = overviews[-1]
    [track], [truly] = last.seen.tracks, last.people
    assert last.picture.shape == (360, 640, 3) and last.panorama.any(axis=2).mean() > 0.99
    assert math.dist(track.at, truly) < 2 and last.gauges.fps == pytest.approx(8, abs=1)
    assert {mail.actor for mail in last.gauges.mail if mail.per_s > 5} >= {"detector", "track"}


def test_watching_a_node_that_overheats_on_a_battery_changes_none_of_its_figures(yard):
    hot = {"faults": [{"kind": "heat_wave", "rise_c": 80}], "duration": 400, "nodes.gate.power.battery.wh": 1}
    scenario = changed(yard, hot | {"nodes.gate.detector.max_fps": 0.2})
    (summary, overviews), plain = watched(scenario, 7), run(scenario).summary()
    assert "overheated" in {each.glimpses["gate"].state for each in overviews}
    assert summary | {"wall_s": 0} == plain | {"wall_s": 0}


def test_an_incident_is_open_until_it_is_caught_or_past_catching(yard):
    with open_session(yard) as session:
        session.advance(5.5)
        assert lines(session) == [("open", "running")]
        session.advance(10)
        assert lines(session) == [("caught", "running"), ("open", "running")]
        session.advance(15)
        caught, missed = session.overview().timeline
    assert (missed.status, missed.outcome) == ("missed", "missed: never in view")
    assert "at a pan of -152°" in missed.evidence[1]  # atan2(-7, -13)
    assert f"{sum(seconds for _, seconds in caught.delay):.1f} s" in caught.outcome


def test_steering_by_hand_catches_what_the_patrol_misses_and_replays_alike(yard, tmp_path):
    with open_session(yard, out=tmp_path) as session:
        session.advance(9.5)
        session.post(Nudge("gate", right=9))
        session.post(Nudge("gate", right=9))
        session.advance(20)
        assert abs(pose(session).pan_deg) == pytest.approx(180)
        session.post(Steered("gate", None))
        session.advance(5)
        assert (pose(session).pan_deg, session.overview().aim) == (pytest.approx(0, abs=1e-6), None)
        assert lines(session) == [("caught", "running"), ("caught", "running")]
    commands = [heard.time_s for heard in open_recording(tmp_path).messages(kinds=[Command])]
    assert commands == [9.5, 9.5, 29.5] and replay(tmp_path).same
    assert json.loads((tmp_path / "summary.json").read_text())["commands"][-1]["what"] == "gate back on patrol"


def test_a_sweep_that_is_held_is_no_stuck_head_and_takes_up_its_tilt_and_turn_again(yard):
    simulation = Simulation(changed(yard, {"nodes.gate.patrol.kind": "sweep", "nodes.gate.patrol.speed_deg_s": 10}))
    troubles, head = [], simulation.rigs["gate"].head
    simulation.observers.append(lambda _, __, message: isinstance(message, Trouble) and troubles.append(message))
    simulation.advance(2)
    simulation.steer("gate", Move(Pose(90, -40, 2)))
    simulation.advance(30)
    assert (head.pose_at(32).pan_deg, troubles) == (pytest.approx(90), [])
    simulation.steer("gate", None)
    simulation.advance(8)
    before, after = head.pose_at(39), head.pose_at(40)
    assert (after.pan_deg - before.pan_deg, after.tilt_deg, after.zoom) == pytest.approx((10, -18, 1))


def test_an_intruder_comes_into_view_during_a_lull_and_is_scored_among_the_others(yard):
    late = Person(does="running", start=150, path=[(-7, 13), (7, 13)])
    with open_session(yard, {"people": [late], "duration": 170}) as session:
        session.advance(60)
        session.post(Intrusion("gate", "loitering"))
        session.advance(110)
        assert lines(session) == [("caught", "loitering"), ("caught", "running")]
        summary = session.close().summary
    assert [alert["event"] for alert in summary["alerts"]] == [0, 1]
    assert abs(np.degrees(np.arctan2(*summary["events"][0]["at"]))) < 30


def test_an_intruder_wakes_a_sleeping_node(yard):
    power = {"awake": "03:00-04:00", "wake_delay": 1, "motion_sensors": [{"range_m": 20}]}
    with open_session(yard, {"people": [], "duration": 200, "nodes.gate.power": power}) as session:
        session.advance(150)
        assert session.overview().glimpses["gate"].state == "asleep"
        session.post(PersonAdded(Person(path=[(-3, 8), (3, 8)])))
        session.advance(4)
        assert session.overview().glimpses["gate"].state == "running"


def test_the_windows_of_an_earlier_frame_stay_on_what_they_showed_as_the_camera_turns():
    book, before, after = Logbook(), View(640, 360, 90), View(640, 360, 90, Pose(45))
    windows = [Verdict((x, 170, x + 20, 190), "dog", 0.9, True, 0.9) for x in (620, 0)]
    book.note(1, Searched(Frame(1, 0.9, before), tuple(windows)))
    book.note(2, Tracks(Frame(2, 1.9, after), ()))
    [carried] = book.windows(book.seen)
    assert carried.window[2] == pytest.approx(320)  # the right edge of a 90° lens, after a pan of 45°


def test_a_step_ends_at_the_next_analysed_frame(yard):
    with open_session(yard) as session:
        session.advance(6)
        times_s = [session.post(Step("gate")) or session.overview().seen.frame.taken_s for _ in range(3)]
    assert np.diff(times_s) == pytest.approx([0.25, 0.25], abs=0.04)


def test_a_step_does_not_wait_out_a_power_cut(yard):
    with open_session(yard, {"faults": [{"kind": "power_cut", "start": 1}]}) as session:
        session.advance(2)
        session.post(Step("gate"))
        assert session.now_s == 5


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        (Nudge("north", right=1), 'no node "north"'),
        (Seek(0), "only a recording"),
        (Intrusion("gate", "fence_jump"), "no place for fence jump"),
        (FaultAdded(Fault(kind="covered_camera")), "fast mode has no pictures"),
    ],
)
def test_what_cannot_be_done_is_refused_and_leaves_no_trace(yard, asked, message):
    with open_session(yard) as session:
        session.advance(1)
        with pytest.raises(InputError, match=message):
            session.post(asked)
        assert session.close().summary["commands"] == []


def test_a_run_with_no_folder_is_kept_only_if_it_was_given_a_command(yard, tmp_path):
    for number, commands in enumerate(([], [Nudge("gate", up=1)], [Nudge("gate", up=1)])):
        with open_session(yard, runs=tmp_path) as session:
            session.advance(1)
            for command in commands:
                session.post(command)
            assert session.close().saved_in == (tmp_path / f"00{number}" if number else None)
    assert [len(list(open_recording(path).messages(kinds=[Command]))) for path in tmp_path.iterdir()] == [1, 1]


def test_a_run_that_is_kept_afterwards_still_finds_the_files_of_its_site(yard, tmp_path, monkeypatch):
    monkeypatch.setenv("PTZ_TWIN_CACHE", str(tmp_path / "cache"))
    (walks := tmp_path / "walks.csv").write_text("time_s,id,x_m,y_m\n0,1,0,10\n5,1,5,10\n")
    with open_session(yard, {"replays": [{"file": walks}], "fast": True}, runs=tmp_path / "runs") as session:
        session.advance(1)
        session.post(Nudge("gate", up=1))
    assert [replay.file for replay in open_recording(tmp_path / "runs/001").scenario.replays] == [walks]


def test_the_scratch_of_a_killed_session_goes_with_the_next_and_that_of_a_living_one_stays(tmp_path, monkeypatch):
    monkeypatch.setenv("PTZ_TWIN_CACHE", str(tmp_path))
    living, kept = Keeping(None, tmp_path / "runs", always=False), tmp_path / "sessions" / "001"
    killed = shutil.copytree(living.folder.parent, tmp_path / "sessions" / "killed")  # which nobody has locked
    kept.mkdir()
    Keeping(None, tmp_path / "runs", always=False)
    assert [path.exists() for path in (living.folder.parent, kept, killed)] == [True, True, False]


def test_a_run_that_never_began_replaces_nothing(yard, tmp_path):
    (tmp_path / "summary.json").write_text("earlier")
    open_session(yard, out=tmp_path, overwrite=True).close()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
