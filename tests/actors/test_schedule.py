from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from actors.schedule import Location, Schedule, later

LONDON = Location(latitude_deg=51.5, longitude_deg=-0.1, time_zone="Europe/London")
SVALBARD = Location(latitude_deg=78.2, longitude_deg=15.6, time_zone="Europe/Oslo")


def armed(text, moment, location=LONDON):
    return Schedule(text).is_armed(datetime.fromisoformat(moment).replace(tzinfo=location.zone), location)


# London at midwinter: civil twilight runs from 07:24 to 16:34.
@pytest.mark.parametrize(("clock", "expected"), [("07:15", True), ("07:35", False), ("16:25", False), ("16:45", True)])
def test_dusk_to_dawn_follows_civil_twilight(clock, expected):
    assert armed("dusk-dawn", f"2025-12-21 {clock}") is expected
    assert armed("dawn-dusk", f"2025-12-21 {clock}") is not expected


def test_the_polar_night_is_armed_at_noon_and_the_midnight_sun_is_not():
    assert armed("dusk-dawn", "2025-12-21 12:00", SVALBARD)
    assert not armed("dusk-dawn", "2025-06-21 00:30", SVALBARD)


@pytest.mark.parametrize(
    ("moment", "expected"),
    [
        ("2025-03-21 12:00", False),  # a Friday
        ("2025-03-21 18:00", True),
        ("2025-03-22 06:59", True),
        ("2025-03-22 12:00", False),
        ("2025-03-23 12:00", True),
        ("2025-03-24 03:00", False),  # Sunday starts no night shift
    ],
)
def test_a_night_belongs_to_the_day_on_which_it_starts(moment, expected):
    assert armed("Mon-Fri 18:00-7:00, sun", moment) is expected


def test_the_sun_and_the_clock_can_be_mixed():
    hours = [hour for hour in range(24) if armed("dusk-06:00", f"2025-12-21 {hour:02}:00")]
    assert hours == [*range(6), *range(17, 24)]


def test_a_node_unsure_of_the_time_or_place_stays_armed():
    noon = datetime(2025, 6, 21, 12, tzinfo=LONDON.zone)
    assert Schedule("22:00-06:00").is_armed(None, LONDON)
    assert Schedule("dusk-dawn").is_armed(noon, None)
    assert not Schedule("22:00-06:00").is_armed(noon, None)
    assert not Schedule("never").is_armed(None, None)


@pytest.mark.parametrize("text", ["", "nights", "25:00-06:00", "dusk", "22-06", "mon,"])
def test_an_unreadable_schedule_is_refused(text):
    with pytest.raises(ValueError, match="is no schedule"):
        Schedule(text)


def test_an_hour_into_summer_time_the_clock_has_moved_two():
    assert later(datetime(2025, 3, 30, 0, 30, tzinfo=ZoneInfo("Europe/London")), 3600).hour == 2


def test_with_no_time_zone_noon_is_near_the_sun_s_noon():
    sydney = Location(latitude_deg=-33.9, longitude_deg=151.2)
    assert sydney.sun_elevation_deg(datetime(2025, 12, 21, 12, tzinfo=sydney.zone)) > 75
