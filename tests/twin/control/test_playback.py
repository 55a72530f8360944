"""A recording shows what the run showed."""

import shutil

import cv2
import numpy as np
import pytest

from actors.geometry import View
from actors.link.news import Acknowledged
from actors.messages import Alert, DeviceState, Frame, Queued, Tracks
from twin import Fault, InputError, Node, Person, Recorder, Scenario, open_session
from twin.control.choices import choices
from twin.control.requests import Intrusion, Nudge, Seek, Step
from twin.recording.commands import FaultAdded
from twin.scenario.loading import changed

TIMES_S = (7.0, 21.0, 33.0)


@pytest.fixture(scope="module")
def steered(yard, tmp_path_factory):
    """Its folder, and what it showed at `TIMES_S` and at its end."""
    folder, shown = tmp_path_factory.mktemp("steered"), []
    commands = Intrusion("gate", "running"), Nudge("gate", right=2), FaultAdded(Fault(kind="jammed_channel"))
    with open_session(yard, out=folder) as session:
        for time_s, command in zip(TIMES_S, commands, strict=True):
            session.advance(time_s - 2 - session.now_s)
            session.post(command)
            session.advance(2)
            shown.append(session.overview())
        session.advance(99)
        return folder, shown, session.overview()


def gist(overview):
    gauges = overview.gauges
    radio = gauges.outbox, gauges.airtime_s, gauges.rssi_dbm
    return overview.seen.frame, overview.seen.tracks, overview.people, overview.aim, overview.faults, radio


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1)], ids=["playing", "leaping"])
def test_each_moment_is_as_it_was_however_it_is_reached(steered, order):
    folder, shown, _ = steered
    with open_session(folder) as session:
        for index in order:
            while order[0] == 0 and session.now_s < TIMES_S[index]:
                session.advance(1)
            session.post(Seek(TIMES_S[index]))
            assert gist(session.overview()) == gist(shown[index])
    assert len(shown[0].people) == 2 and shown[1].aim and shown[2].faults == ("jammed channel",)


def test_at_its_very_end_the_actors_read_as_fast_as_they_did(steered):
    with open_session(steered[0]) as session:
        session.advance(99)
        assert {mail.actor: mail.per_s for mail in session.overview().gauges.mail}["patrol"] == pytest.approx(4, abs=1)


def test_the_timeline_is_the_run_s_and_without_its_folder_lists_only_alerts(steered, tmp_path):
    folder, _, last = steered

    def lines(overview):
        return [(round(entry.time_s, 2), entry.status, entry.title, entry.outcome) for entry in overview.timeline]

    assert lines(open_session(folder).overview()) == lines(last)
    bare = open_session(shutil.copy(folder / "recording.mcap", tmp_path / "bare.mcap")).overview()
    assert {entry.status for entry in bare.timeline} == {"alert", "command"} and bare.gauges.load is None


def test_steps_go_from_frame_to_frame_both_ways_and_seeking_stays_inside(steered):
    session = open_session(steered[0])
    session.post(Seek(6))
    frames = [session.post(Step("gate", back)) or session.overview().seen.frame for back in (False, False, True)]
    assert frames[0] == frames[2] and frames[1].taken_s - frames[0].taken_s == pytest.approx(0.25, abs=0.04)
    assert [session.post(Seek(time_s)) or session.now_s for time_s in (-5, 1e9)] == [0, 40] and session.finished
    with pytest.raises(InputError, match="cannot be changed"):
        session.post(Nudge("gate", right=1))


def test_a_cut_off_recording_plays_and_says_so(steered, tmp_path):
    whole = (steered[0] / "recording.mcap").read_bytes()
    (cut := tmp_path / "cut.mcap").write_bytes(whole[:-100])
    assert "cut off" in open_session(cut).overview().timeline[0].evidence[0]


@pytest.mark.parametrize(("pictures", "caption"), [(True, ""), (False, "redrawn")])
def test_a_picture_is_the_recorded_one_or_else_is_drawn_again(tmp_path, pictures, caption):
    scenario = Scenario(duration=0.7, nodes=[Node(patrol={"kind": "fixed"})], people=[Person(path=[(0, 8), (5, 8)])])
    with open_session(scenario, out=tmp_path, pictures=pictures) as session:
        session.post(Step("node"))
        live = session.overview()
    session = open_session(tmp_path)
    session.post(Seek(live.time_s + 0.2 * pictures))  # the next frame's picture is not recorded
    played = session.overview()
    assert played.seen.frame == live.seen.frame
    difference = cv2.absdiff(*(cv2.blur(each.picture, (9, 9)) for each in (played, live)))
    assert played.caption == caption and np.max(difference) < 12


def test_a_deployed_node_has_no_truth_and_its_alerts_wait_for_their_acknowledgement(yard, tmp_path):
    site = changed(yard, {"fast": False, "nodes.gate.devices.camera": "usb://0"})
    recorder = Recorder(tmp_path / "state/recording", site, "node", node="gate")
    first, second = (Alert("running", time_s, (1, 9), 1, 0.9, 4.0) for time_s in (1, 3))
    news = Queued(1, first), Acknowledged(1, first, -97), Queued(2, second), DeviceState("camera", False, "no picture")
    for time_s, message in enumerate((*news, Tracks(Frame(1, 4.9, View(640, 360)), ())), 1):
        recorder.observe(time_s, "gate", message)
    recorder.close()
    session = open_session(tmp_path)
    session.advance(9)
    shown = session.overview()
    assert [entry.outcome for entry in shown.timeline] == ["delivered in 1.0 s", "not acknowledged", "failed"]
    assert (shown.people, shown.picture, shown.caption) == (None, None, "recorded without pictures")
    assert (shown.gauges.rssi_dbm, shown.gauges.load) == (-97, None)


def test_options_that_would_change_a_recording_are_refused(steered):
    with pytest.raises(InputError, match="--seed cannot change"):
        open_session(steered[0], seed=0)


def test_site_files_and_recordings_nearby_are_offered_and_other_files_are_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"sites/yard.toml": "\ufeff[[nodes]]", "pyproject.toml": "[project]", ".venv/a.toml": "[site]"}
    files |= dict.fromkeys(
        ["runs/001/recording.mcap", "courtyard/recording.mcap", "pi/state/recording/00000001.mcap"], ""
    )
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    offered = {choice.source: choice for choice in choices()}
    assert {name for name, choice in offered.items() if choice.kind != "built in"} == {
        *("sites/yard.toml", "runs/001", "./courtyard", "pi")
    }
    assert offered["courtyard"].about.startswith("A fenced yard")
