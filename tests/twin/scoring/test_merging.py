"""Someone who follows another into a zone, whom the node takes for part of the first alert."""

import pytest

AREA = {"name": "yard", "polygon": [(-5, 10), (5, 10), (5, 18), (-5, 18)]}
WIRE = {"name": "yard", "line": [(-5, 10), (-5, 18)]}


def procession(zone, starts_s, **keys):
    """Each walks 2 m to the zone's edge, and then 4 m into it."""
    people = [{"start": start_s, "path": [(-7, 14), (-1, 14)], "speed_m_s": 1.4} for start_s in starts_s]
    return {"zones": [zone], "people": people, "duration": starts_s[-1] + 9, **keys}


def test_each_who_follows_into_a_zone_is_missed_as_part_of_the_first_alert(result_of):
    result = result_of(procession(AREA, [1, 5, 9]))
    assert [event.miss_cause for event in result.events] == [None, "merged", "merged"] and len(result.alerts) == 1
    for event in result.missed:
        ahead_s = event.start_s - result.alerts[0].time_s
        assert "taken for part of an earlier alert" in event.evidence and f"{ahead_s:.1f} s before" in event.evidence
        assert event.miss_group == "rule_not_met"


@pytest.mark.parametrize(("zone", "starts_s"), [(WIRE, [1, 5, 9]), (AREA, [1, 41])], ids=["tripwire", "apart"])
def test_a_tripwire_or_a_pause_gives_each_an_alert(result_of, zone, starts_s):
    assert [event.alerted for event in result_of(procession(zone, starts_s)).events] == [True] * len(starts_s)


def test_someone_far_from_the_first_whom_the_rule_overlooks_is_not_put_down_to_that_alert(result_of):
    grazer = {"start": 5, "path": [(4.99, 11), (4.99, 17)], "speed_m_s": 1.4}
    changes = procession(AREA, [1], duration=14)
    result = result_of(changes | {"people": [*changes["people"], grazer]})
    assert [event.miss_cause for event in result.events] == [None, "rule_not_met"]
