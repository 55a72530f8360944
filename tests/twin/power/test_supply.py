from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from pydantic import ValidationError

from actors.schedule import Location
from twin.power.sky import Sky
from twin.power.solar import Harvest
from twin.power.supply import Supply
from twin.power.tally import Tally
from twin.runtime.clock import Clock
from twin.scenario.power import Panel, Power
from twin.scenario.weather import Weather

DAY_S = 86400


def sky(month=3, latitude_deg=0, **weather):
    return Sky(Weather(**weather), datetime(2025, month, 21, tzinfo=UTC), Location(latitude_deg=latitude_deg))


def supplied(watts, weather=None, **power):
    """A steady load that stops when its supply does."""

    def on_change(live):
        load.change(node.clock.now_s, watts * live)
        node.changes.append((node.clock.now_s / 3600, live))

    node, load = SimpleNamespace(clock=Clock(), changes=[]), Tally(watts)
    meters = lambda time_s: {"load": load.total(time_s)}  # noqa: E731
    node.supply = Supply(node.clock, Power(**power), sky(**weather or {}), 2 * DAY_S, meters, on_change)
    return node


def test_a_power_bank_of_12000_mah_runs_an_idle_pi_for_half_a_day():
    node = supplied(3.1, battery={"mah": 12_000})
    node.clock.run(DAY_S)
    assert node.changes == [(pytest.approx(12 * 3.7 * 0.9 * 0.9 / 3.1, abs=2 / 3600), False)]


def test_after_a_brown_out_a_node_waits_for_the_sun_to_bring_its_battery_well_up():
    node = supplied(5, {"cloud": 0}, battery={"wh": 20, "restart": 0.5}, panel={"watts": 30, "tilt_deg": 0})
    node.clock.run(7 * 3600)
    assert not node.supply.live and 0.1 < node.supply.charge < 0.5
    node.clock.run(12 * 3600)
    [(down_h, _), (up_h, _)] = node.changes
    assert down_h == pytest.approx(18 * 0.9 / 5, abs=0.01) and 7 < up_h < 9


def test_every_joule_of_the_sun_is_used_stored_or_spilled():
    node = supplied(2, battery={"wh": 100, "charge": 0.6, "efficiency": 1}, panel={"watts": 50})
    node.clock.run(DAY_S)
    supply = node.supply
    assert supply.spilled_j > 0
    assert supply.offered_j == pytest.approx(supply.drawn_j + supply.spilled_j + (supply.charge - 0.6) * 100 * 3600)


def test_a_lithium_battery_takes_no_charge_in_frost():
    def charge(**battery):
        node = supplied(0, {"air_c": -5}, battery={"wh": 100, "charge": 0.5, **battery}, panel={"watts": 100})
        node.clock.run(DAY_S)
        return node.supply.charge

    assert (charge(), charge(charges_above_c=-20)) == (0.5, pytest.approx(1))


@pytest.mark.parametrize(
    ("power", "down_h"),
    [({}, 1), ({"battery": {"wh": 10}}, 1), ({"mains": True, "battery": {"wh": 10}}, 1 + 9 * 0.9 / 3)],
    ids=["mains", "battery", "standby"],
)
def test_only_a_standby_battery_carries_a_node_into_a_power_cut(power, down_h):
    node = supplied(3, **power)
    node.clock.after(3600, node.supply.cut, True)
    node.clock.after(5 * 3600, node.supply.cut, False)
    node.clock.run(5.1 * 3600)
    assert node.changes == [(pytest.approx(down_h, abs=0.001), False), (5, True)]


def day_wh(sky, day=0, **panel):
    harvest = Harvest(Panel(watts=100, **panel), sky, 2 * DAY_S)
    return (harvest.energy_j((day + 1) * DAY_S) - harvest.energy_j(day * DAY_S)) / 3600


def test_a_panel_faces_the_equator_and_gets_nothing_in_the_polar_night():
    assert day_wh(sky(6, -50)) > 4 * day_wh(sky(6, -50), facing_deg=180) > 0
    assert day_wh(sky(12, 80)) == 0


def test_each_day_has_its_own_cloud():
    days = sky(cloud=[0, 1])
    assert 0.3 < day_wh(days, 1, tilt_deg=0) / day_wh(days, 0, tilt_deg=0) < 0.45


def test_the_yield_is_near_that_of_recorded_sunlight_and_errs_low():
    # Greensboro's typical December: 46 % opaque cloud, and 343 Wh a day from its hourly light (benchmarks/solar.py).
    place = Location(latitude_deg=36.1, longitude_deg=-79.95)
    december = Sky(Weather(air_c=7, cloud=0.46), datetime(2025, 12, 15, tzinfo=place.zone), place)
    assert 0.75 * 343 < day_wh(december) < 343


def test_the_air_is_warmest_in_the_afternoon():
    day = sky(air_c=10, swing_c=8)
    assert (day.air_c(15 * 3600), day.air_c(3 * 3600)) == pytest.approx((14, 6))


@pytest.mark.parametrize(
    ("power", "cure"),
    [
        ({"panel": {"watts": 20}}, "add battery"),
        ({"mains": False}, "add battery"),
        ({"battery": {}}, "as `wh`, or as `mah`"),
        ({"battery": {"wh": 40, "mah": 12_000}}, "once"),
        ({"battery": {"wh": 40, "cutoff": 0.5, "restart": 0.5}}, "raise `restart`"),
        ({"awake": "never"}, "add `motion_sensors`"),
        ({"awake": "at night"}, "is no schedule"),
    ],
)
def test_a_supply_that_cannot_work_is_refused_with_its_cure(power, cure):
    with pytest.raises(ValidationError, match=cure):
        Power(**power)


def test_the_sun_is_worked_out_once_for_a_place_and_its_weather_unless_its_file_is_damaged(tmp_path, monkeypatch):
    def harvest_j(**more):
        return Harvest(Panel(watts=100), sky(**more), DAY_S).energy_j(DAY_S)

    monkeypatch.setenv("PTZ_TWIN_CACHE", str(tmp_path))
    clear_j = harvest_j(cloud=0)
    [kept] = (tmp_path / "sun").iterdir()
    with monkeypatch.context() as patch:
        patch.delattr("twin.power.solar._modelled")
        assert harvest_j(cloud=0) == clear_j
    kept.write_bytes(kept.read_bytes()[:-40])
    assert harvest_j(cloud=0) == clear_j
    assert harvest_j(cloud=1) < clear_j / 2
    assert harvest_j(cloud=0, month=12, latitude_deg=60) < clear_j / 2
