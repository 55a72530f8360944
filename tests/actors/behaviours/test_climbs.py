"""Rows are (time, x, y, lift, stature). Legs that a wall hides are a lift with the head where it was."""

import pytest

UP_AND_GONE = [(0, 2, 12), (4, 2, 17.6), (4.5, 2, 17.6), (5.7, 2, 17.8, 1.5), (6.7, 2, 18, 1.5)]
BYSTANDER = [(0, -5, 12), (12, -3, 20)]


def kinds(raised):
    return [alert.kind for alert in raised]


@pytest.mark.parametrize("fps", [2, 8])
def test_someone_who_climbs_a_high_wall_and_is_gone_has_jumped_it(alerts, fps):
    [alert] = alerts(UP_AND_GONE, BYSTANDER, fps=fps)
    assert (alert.kind, *alert.at) == ("fence_jump", pytest.approx(2, abs=0.5), pytest.approx(18, abs=1.5))


@pytest.mark.parametrize("fps", [2, 8])
def test_someone_first_seen_on_top_of_a_wall_who_drops_from_it_has_jumped_it(alerts, fps):
    climber = [(0, 2, 18, 1.5), (2, 2, 17.9, 1.5), (2.6, 2, 17.6), (3.1, 2, 17.6), (7, 2, 13)]
    assert kinds(alerts(climber, fps=fps)) == ["fence_jump"]


def test_a_crouching_climber_whose_legs_a_wall_hid_has_jumped_it(alerts):
    behind = [(0, 6, 15.5, 1.0, 0.75), (3, 2, 14.4, 1.1, 0.65), (3.6, 2, 14.4, 1.1, 0.65)]
    over = [(4.4, 2, 14.2, 1.1, 1.38), (5.4, 2, 13.9, 1.1, 1.38), (6.4, 2, 13.6), (7, 2, 13.6), (10, 5, 11)]
    assert kinds(alerts(behind + over)) == ["fence_jump"]


def test_steps_up_to_a_door_are_no_climb(alerts):
    assert alerts([(0, 2, 12), (4, 2, 16.5), (8, 2, 18.5, 1.2)], BYSTANDER) == []


def test_legs_that_come_out_from_behind_a_wall_are_no_drop(alerts):
    away = [(0, -5, 11, 0.7, 1.2), (4, -2, 15.5, 0.7, 1.2), (4.5, -1.5, 16, 0.6, 1.3), (6, 0, 17.5, 0.6, 1.3)]
    back = [(6.3, 0.3, 17.2, 0, 1.9), (10, 3, 13, 0, 1.9)]
    assert alerts(away + back, missed=0) == []


def test_someone_who_stands_up_between_two_squats_has_not_left_the_ground(alerts):
    squatting = [(t, 2, 16, 0, stature) for t, stature in [(3, 1.75), (4, 0.6), (6, 0.6), (7, 1.75), (9, 1.75)]]
    assert alerts([(0, -1, 16), *squatting, (9.6, 2, 16, 0, 0.6), (13, 2, 16, 0, 0.6)]) == []


def test_a_climb_in_and_the_climb_out_again_are_two_incidents(alerts):
    inwards = [(0, 2, 21), (2, 2, 18.3), (2.5, 2, 18.3), (4, 2, 18, 1.5), (5, 2, 18, 1.5), (5.6, 2, 17.6), (13, 2, 11)]
    outwards = [(26 - row[0], *row[1:]) for row in reversed(inwards[:-1])]
    assert kinds(alerts(inwards + outwards)) == ["fence_jump"] * 2


def test_a_box_that_rides_up_for_a_moment_while_its_person_walks_on_is_no_climb(alerts):
    def hop(step_m_s):
        lifts = [(0, 0), (3, 0), (3.5, 0.9), (4.7, 0.9), (5.2, 0), (8, 0)]
        return [(t, step_m_s * (t - 4), 16, lift) for t, lift in lifts]

    assert kinds(alerts(hop(0.2))) == ["fence_jump"]
    assert alerts(hop(1.3)) == []
