"""The stages of a delay, the track of a false alert, and how they are shown."""

import json
from dataclasses import astuple, replace

import pytest

from tui import text
from tui.run_display import show_run
from twin import InputError
from twin.output.folder import to_json

HURRIED = {"people": [{"path": [(-7, 14), (7, 14)], "speed_m_s": 2}], "nodes.0.behaviours.running_m_s": 1}
OUTAGE = {"faults": [{"kind": "gateway_outage", "start": 1.5, "duration": 5}], "duration": 20}
OUTSIDE = {"people.0.path": [(-20, 14), (7, 14)], "duration": 10}


@pytest.mark.parametrize("changes", [{}, OUTAGE, OUTSIDE])
def test_the_stages_of_a_delay_add_up_to_it(result_of, changes):
    [event] = result_of(changes).events
    assert sum(astuple(event.delay)) == pytest.approx(event.latency_s) and min(astuple(event.delay)) >= 0


def test_each_stage_grows_with_its_own_cause(result_of):
    usual, late, held, slow, loud = (
        result_of(changes).events[0].delay
        for changes in ({}, OUTSIDE, OUTAGE, {"nodes.0.camera.delay": 1.15}, {"nodes.0.radio.sf": 12})
    )
    assert (usual.until_in_view_s, usual.radio_wait_s) == (0, 0) and 0.5 < usual.until_rule_s < 1.5
    # The view is 16.6 m wide there, so its edge is 11.7 m along the path.
    assert late.until_in_view_s == pytest.approx(11.7 / 4, abs=0.3)
    assert held.radio_wait_s > 4 and held.on_air_s == pytest.approx(usual.on_air_s)
    assert slow.processing_s - usual.processing_s == pytest.approx(1, abs=0.1)
    assert 1.318 < loud.on_air_s < 1.483  # 16 to 24 bytes at SF12, by Semtech's formula


def test_a_false_alert_points_to_the_passer_by_who_set_it_off(result_of):
    [alert] = result_of(HURRIED).alerts
    track = alert.track
    assert (alert.event, track.identities, track.really) == (None, [1], "passer_by")
    assert "people[0], walking" in track.evidence
    assert all((x, y) == pytest.approx((-7 + 2 * time_s, 14), abs=1) for time_s, x, y in track.path)
    assert len(track.path) > 1


def test_an_alert_of_the_wrong_kind_points_to_its_event(result_of):
    result = result_of(HURRIED | {"people.0.counts_as": "strolling"})
    assert (result.alerts[0].track.really, result.events[0].miss_cause) == ("event", "rule_not_met")


@pytest.mark.parametrize(
    ("really", "scene"),
    [("nothing", {}), ("car", {"nuisances": [{"kind": "headlights", "path": [(0, 15), (0, 10)]}]})],
)
def test_a_false_alert_for_no_person_says_what_was_there(result_of, really, scene):
    ghost = {"fast": False, "site.panorama": "@plain.png", "nodes.0.detector.kind": "@parts.py:Ghost", "people": []}
    pad = {"zones": [{"name": "pad", "polygon": [(-3, 5), (3, 5), (3, 15), (-3, 15)]}], "duration": 2.5}
    assert [alert.track.really for alert in result_of(ghost | pad | scene).alerts] == [really]


def test_a_script_can_assert_on_a_result(result_of):
    caught, missed = result_of({}), result_of({"nodes.0.patrol.pan_deg": 180})
    assert (caught.catch_rate(), caught.catch_rate(within_s=0.1), caught.missed) == (1, 0, [])
    assert (missed.catch_rate(), missed.missed) == (0, missed.events)
    with pytest.raises(InputError, match="nothing to catch"):
        result_of(HURRIED).catch_rate()


def test_the_summary_and_eighty_columns_hold_every_explanation(result_of, monkeypatch, capsys):
    caught, missed, false = (result_of(changes) for changes in ({}, {"nodes.0.patrol.pan_deg": 180}, HURRIED))
    misses = [replace(missed.events[0], node="[bold]" + "x" * 60)] * 25
    result = replace(caught, events=caught.events + misses, alerts=false.alerts)
    summary = json.loads(to_json(result.summary()))
    assert summary["events"][0]["delay"]["on_air_s"] > 0 and summary["events"][1]["evidence"].startswith("Outside")
    assert summary["alerts"][0]["track"]["really"] == "passer_by"
    monkeypatch.setattr(text.console, "width", 80)
    show_run(result, None)
    shown = " ".join(capsys.readouterr().out.split())
    assert all(words in shown for words in ("Outside all", "[bold]", "25 never in view", "passer-by", "On air"))
    assert "…" not in shown
