import math

import numpy as np
import pytest


def spokes(count, *radii_by_time):
    """People on evenly spread lines through (0, 14)."""
    angles = 0.4 + np.arange(count) * math.tau / count
    return [[(t, r * math.cos(a), 14 + r * math.sin(a)) for t, r in radii_by_time] for a in angles]


def party(count, *path):
    return [[(t, x + 0.8 * (n % 3), y + 1.1 * (n // 3)) for t, x, y in path] for n in range(count)]


def round_about(laps, radius_m=2.2, growth_m=0.0):
    turns = np.linspace(0, laps * math.tau, 60)
    return [
        (a * radius_m / 1.2, *((radius_m + growth_m * a / math.tau) * np.array([math.cos(a), math.sin(a)]) + (0, 14)))
        for a in turns
    ]


CLIMB_IN = [(0, 2, 23), (4, 2, 18.3), (4.5, 2, 18.3), (6, 2, 18, 1.5), (7, 2, 18, 1.5), (7.6, 2, 17.6), (13, 2, 11)]
INCIDENTS = {
    "loitering": [[(0, -3, 12), (4, 2, 13), (40, 2.2, 13.1), (44, 6, 15)]],
    "running": [[(0, -7, 14), (4, 7, 15)]],
    "running towards": [[(0, 1, 22), (3.5, 0, 8)]],
    "running away": [[(0, 0, 8), (4.2, 1, 24)]],
    "circling": [round_about(2.2)],
    "circling in a spiral": [round_about(2.2, 1.6, 0.7)],
    "fence_jump": [CLIMB_IN],
    "fence_jump outwards": [[(13 - row[0], *row[1:]) for row in reversed(CLIMB_IN)]],
    "gathering": spokes(5, (0, 6.5), (4, 1.1), (45, 1.1)),
    "dispersion": spokes(5, (0, 1.1), (8, 1.1), (12, 7.5)),
}
INNOCENT = {
    "a walk": [[(0, -8, 15), (12, 8, 14)]],
    "a brisk walk": [[(0, -8, 15), (7.6, 8, 14)]],
    "a brisk walk away": [[(0, 0, 8), (7.6, 1, 24)]],
    "a short stop": [[(0, -5, 14), (4, 0, 14), (14, 0, 14), (18, 5, 14)]],
    "a U-turn": [[(0, 0, 9), (5, 0, 16), (5.5, 0.6, 16), (10.5, 0.6, 9)]],
    "pacing to and fro": [[(4 * n, 2.5 * (-1) ** n, 13) for n in range(9)]],
    "a party passing": party(6, (0, -9, 14), (13, 7, 14)),
    "a party that halts": party(5, (0, -8, 14), (6, 0, 14), (14, 0, 14), (20, 7, 14)),
    "three who meet and talk": spokes(3, (0, 6), (4, 0.8), (35, 0.8), (39, 6)),
    "paths that cross": spokes(4, (0, 6.5), (10, -6.5)),
}


@pytest.mark.parametrize("fps", [1, 2, 8, 30])
@pytest.mark.parametrize("name", INCIDENTS)
def test_one_incident_gives_one_alert_of_its_own_kind(alerts, name, fps):
    raised = alerts(*INCIDENTS[name], fps=fps, missed=0.1 if fps > 2 else 0)
    assert [alert.kind for alert in raised] == name.split()[:1]


@pytest.mark.parametrize("fps", [1, 2, 8, 30])
@pytest.mark.parametrize("name", INNOCENT)
def test_a_look_alike_raises_nothing(alerts, name, fps):
    assert alerts(*INNOCENT[name], fps=fps) == []


@pytest.mark.parametrize("name", ["loitering", "running", "circling", "gathering", "dispersion"])
def test_an_incident_survives_a_new_identity_every_three_seconds(alerts, name):
    assert [alert.kind for alert in alerts(*INCIDENTS[name], renamed_s=3)] == [name]


@pytest.mark.parametrize("name", ["loitering", "running", "circling", "fence_jump"])
def test_an_incident_is_the_same_under_a_swaying_camera(alerts, name):
    assert [alert.kind for alert in alerts(*INCIDENTS[name], pan=lambda t: 8 * math.sin(t))] == [name]


def test_a_sweep_that_returns_finds_the_loiterer_still_there(alerts):
    [alert] = alerts([(0, 2, 13), (70, 2, 13)], pan=lambda t: 16 * t)
    assert (alert.kind, alert.time_s) == ("loitering", pytest.approx(22, abs=2))


def test_an_alert_carries_its_place_head_count_and_measurement(alerts):
    [jump], [run] = alerts(CLIMB_IN), alerts(*party(3, (0, -7, 14), (4, 7, 14)))
    [crowd] = alerts(*INCIDENTS["gathering"])
    assert (*jump.at, jump.measurement) == pytest.approx((2, 18, 1.2), abs=0.6)
    assert run.measurement == pytest.approx(3.5, abs=0.4)
    assert (crowd.count, *crowd.at) == pytest.approx((5, 0, 14), abs=0.4)
    assert all(0.4 < alert.confidence <= 1 for alert in (jump, run, crowd))


def test_a_track_that_slips_to_someone_else_is_not_a_runner(alerts):
    assert alerts([(0, -4, 12), (3, -1, 12), (3.01, 2.5, 13), (7, 6.5, 13)]) == []


def test_thresholds_can_be_changed_and_a_rule_turned_off(alerts):
    assert [alert.kind for alert in alerts(*INNOCENT["a short stop"], loitering_after="6s")] == ["loitering"]
    assert alerts(*INCIDENTS["running"], off=["running"]) == []


def test_the_paper_s_test_flags_whoever_is_far_faster_than_the_average(alerts):
    walkers = [[(0, -6, y), (12, 6, y)] for y in (12, 14, 16)]
    raised = alerts(*walkers, [(8, -7, 13), (11.5, 7, 13)], method="paper", off=["fence_jump"])
    assert [(alert.kind, alert.identities) for alert in raised] == [("running", (4,))]


def test_a_passer_by_lost_behind_three_who_meet_is_not_a_fourth(alerts):
    three = spokes(3, (0, 6), (4, 0.8), (25, 0.8))
    lost, found_again = [(2, -6, 15.5), (6.5, -0.3, 15.5)], [(10, 3.3, 15.5), (13, 7, 15.5)]
    assert [alert.kind for alert in alerts(*three, lost)] == ["gathering"]
    assert alerts(*three, lost, [(7.2, 0.6, 16.9), *found_again]) == []


def test_someone_who_steps_out_of_a_passing_party_was_not_hidden_in_the_group(alerts):
    three = spokes(3, (0, 0.8), (8, 0.8), (12, 6.5))
    fourth = [(8.5, 0.2, 13), (12.5, 1, 8)]
    assert [alert.kind for alert in alerts(*three, fourth)] == ["dispersion"]
    assert alerts(*three, fourth, [(3, -1.9, 19.9), (12.5, 0, 8)]) == []


def test_a_second_box_on_one_person_s_head_is_not_another_person(alerts):
    """With their legs hidden someone seems both shorter and farther, as a child beyond them would."""
    three = spokes(3, (0, 0.8), (8, 0.8), (12, 6.5))
    upper_body = [(t, 1.15 * x, 1.15 * y, 0, 5 - 1.15 * 3.25) for t, x, y in three[0]]
    assert alerts(*three, upper_body) == []


def test_a_trunk_taken_for_a_person_does_not_loiter(alerts):
    assert alerts([(0, 2, 20, 0, 2.8), (60, 2, 20, 0, 2.8)]) == []


def test_three_who_bolt_together_are_running_at_a_speed_that_would_leave_one_in_doubt(alerts):
    bolting = [[(0, x, 19), (5, x, 19), (7, 1.3 * x, 24.7)] for x in (-4, 0.5, 4)]
    assert alerts(bolting[1]) == []
    assert [(alert.kind, alert.count) for alert in alerts(*bolting)] == [("running", 3)]


def test_three_who_bolt_from_a_stroll_are_running_too(alerts):
    bolting = [[(0, x, 16), (5, x, 19), (6.8, 1.27 * x, 24.1)] for x in (-4, 0.5, 4)]
    assert alerts(bolting[1]) == []
    assert [alert.kind for alert in alerts(*bolting)] == ["running"]


def test_a_passer_by_who_comes_out_of_a_meeting_under_a_new_identity_is_not_a_fourth(alerts):
    three = spokes(3, (0, 6), (4, 0.8), (25, 0.8))
    lost = [(2, -6, 15.5), (6.5, -0.3, 15.5)]
    assert alerts(*three, lost, [(9.8, 2.4, 15.5), (14, 7, 15.5)]) == []


def test_someone_lost_in_a_meeting_on_their_way_out_of_the_picture_is_not_a_fourth(alerts):
    three = [[(t, x + 6.3, y) for t, x, y in person] for person in spokes(3, (0, 6), (4, 0.8), (25, 0.8))]
    second = [(0, 3, 19), (4, 6.5, 15), (25, 6.5, 15)]
    assert alerts(second, *three[1:], [(2, 0, 13.6), (6.5, 5.6, 13.6)]) == []


def test_a_passer_by_who_takes_a_member_s_identity_adds_nobody_to_those_who_part(alerts):
    first, *others = spokes(3, (0, 0.8), (10, 0.8), (14, 6.5))
    passer_by = [(3, 0.5, 20), (7, 0.2, 15.6)]
    unseen_until_it_parts = [(10.5, 0.2, 13), (14.5, 1, 8)]
    assert [alert.kind for alert in alerts(first, *others, unseen_until_it_parts)] == ["dispersion"]
    assert alerts(first, *others, unseen_until_it_parts, passer_by) == []


def test_a_box_that_drifts_to_a_brisk_walker_s_companion_is_not_a_runner(alerts):
    drifting = [(0, -7, 14), (2, -2.6, 14), (3.5, 1.9, 14), (5.5, 6.3, 14)]
    beside, ahead = ([(0, x, 15), (5.5, x + 12.1, 15)] for x in (-7, -6.1))
    assert [alert.kind for alert in alerts(drifting, missed=0)] == ["running"]
    assert alerts(drifting, beside, ahead, missed=0) == []


def test_a_brisk_walker_whose_legs_a_wall_hides_is_not_a_runner(alerts):
    """From 5 m up, a box that ends 0.55 m above the ground is placed an eighth too far off."""
    assert alerts([(0, -8, 15, 0.55, 1.2), (6.4, 8, 15, 0.55, 1.2)], missed=0) == []


def test_boxes_that_leap_at_one_moment_are_no_crowd_that_bolts(alerts):
    assert alerts(*([(0, x, 14), (5, x, 14), (5.05, 1.3 * x, 18.2), (8, 1.3 * x, 18.2)] for x in (-3, 0.5, 3))) == []


def test_to_and_fro_on_two_sides_of_a_path_is_not_circling(alerts):
    corners = [(-2, 13.4), (2, 13.4), (2, 14.6), (-2, 14.6)] * 3
    times_s = np.cumsum([1, 3] * 6)
    assert alerts([(t, x, y) for t, (x, y) in zip(times_s, corners, strict=True)]) == []
