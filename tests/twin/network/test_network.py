import json

import pytest
from typer.testing import CliRunner

from actors.errors import InputError
from tui.cli import app
from twin.assembly.linking import twin_key, uplink
from twin.network.crowd import run_radios, scatter
from twin.network.lorasim import delivery_rate
from twin.network.survey import fit_path_loss
from twin.scenario.channel import Channel
from twin.scenario.gateway import Gateway
from twin.scenario.node import Node
from twin.scenario.radio import Radio
from twin.scenario.scenario import Scenario

SURVEY = "Distance (m),note,RSSI (dBm)\n1,,-40\n10,,-65\n,gate locked,\n100,,-90\n1000,,-115\n1000,,-115\n"


@pytest.mark.parametrize(("experiment", "nodes", "theirs"), [(0, 200, 0.583), (1, 500, 0.631), (4, 100, 0.815)])
def test_delivery_is_as_in_lorasim(experiment, nodes, theirs):
    assert delivery_rate(experiment, nodes, packets=8000) == pytest.approx(theirs, abs=0.03)


def test_a_crowd_gets_its_alerts_through_and_a_node_out_of_range_is_reported_silent():
    nodes = (*scatter(60, 200), Node(name="far", at=(90_000, 0, 5)))
    found = run_radios(Scenario(nodes=nodes, duration="2h"), alerts_per_day=48)
    assert found.silent == found.out_of_range == ("far",)
    assert found.alerts == pytest.approx(61 * 4, abs=50)
    assert found.alerts - 12 < found.delivered < found.alerts
    assert found.median_latency_s == pytest.approx(0.2058, abs=0.001)


def test_a_node_that_is_heard_but_cannot_hear_its_gateway_is_out_of_range():
    # 10 km cost 25.2 + 10 + 120 dB, and SF9 hears -129.5 dBm: 6.3 dB to spare upwards, and 13.7 too few downwards.
    gateway = Gateway(at=(10_000, 0, 5), radio=Radio(antenna_gain_db=20))
    found = run_radios(Scenario(gateway=gateway, channel=Channel(shadowing_db=0), duration=600), alerts_per_day=1000)
    assert found.alerts and found.gateway_airtime_s
    assert (found.delivered, found.out_of_range) == (0, ("node",))


def test_a_scenario_s_orders_reach_the_gateway():
    gateway = Gateway(orders=[{"do": "disarm"}, {"at": "1h", "do": "arm"}])
    found = run_radios(Scenario(gateway=gateway, duration="2h"), alerts_per_day=2400)
    assert found.delivered / found.alerts == pytest.approx(0.5, abs=0.1)


def test_the_field_survey_fits_as_it_was_saved(data):
    survey = fit_path_loss(data / "data/lora/rssi_distance_pau_ndar.csv")
    assert (round(survey.exponent, 2), round(survey.spread_db, 1), survey.readings) == (2.25, 4.8, 17_479)


def test_a_channel_takes_its_loss_from_measurements(tmp_path):
    (path := tmp_path / "walk.csv").write_text(SURVEY)
    assert Channel(measurements=path, measured_power_dbm=10).path_loss(868e6) == pytest.approx((50, 2.5, 0), abs=1e-9)
    with pytest.raises(ValueError, match="`exponent` is fitted"):
        Channel(measurements=path, exponent=2)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (SURVEY.replace("-65", "65"), "line 3: 65 is no RSSI"),
        (SURVEY.replace("\n10,", "\n0,"), "line 3: 0 is no distance"),
        (SURVEY.replace("1000", '"1,000"'), 'line 6: "1,000" may mean'),
        (SURVEY.replace("(m)", "(km)"), "no header"),
        ("rssi,distance\n-50,10\n", "holds 1 readings"),
        ("rssi,distance\n" + "-50,10\n" * 9, "spans only"),
        ("rssi,distance\n" + "-90,10\n-50,100\n" * 9, "exponent of -4.00"),
    ],
)
def test_a_survey_that_cannot_be_right_is_refused(tmp_path, text, complaint):
    (path := tmp_path / "walk.csv").write_text(text)
    with pytest.raises(InputError, match=complaint):
        fit_path_loss(path)


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"module": "rylr998", "sf": 10}, "SF7 to SF9"),
        ({"module": "rylr896", "region": "US915", "sf": 10}, "allows 400 ms"),
        ({"module": "rylr896", "region": "US915", "power_dbm": 20}, "radiates 0 to 15"),
        ({"module": "e32", "frequency_hz": 433_175_000}, "whole megahertz"),
        ({"module": "e22", "antenna_gain_db": 5}, "radiates 15 to 27"),
        ({"region": "EU868", "frequency_hz": 868_650_000}, "not inside a band"),
        ({"region": "EU868", "frequency_hz": 864_000_000, "sf": 12}, "heartbeats would take"),
        ({"power_dbm": 14}, "allows 12.15 dBm"),
    ],
)
def test_a_radio_that_the_module_or_the_region_forbids_is_refused(settings, complaint):
    with pytest.raises(ValueError, match=complaint):
        Radio(**settings)


def test_an_antenna_s_gain_is_taken_off_the_module_s_output():
    radio = Radio(region="EU868", module="e22", power_dbm=16, antenna_gain_db=2)
    assert (radio.output_dbm, radio.radiated_dbm) == (13, 15)


def test_a_gateway_refuses_a_node_that_it_cannot_hear_and_an_order_for_nobody():
    with pytest.raises(ValueError, match='cannot hear node "node"'):
        Scenario(gateway=Gateway(radio=Radio(module="e22")))
    with pytest.raises(ValueError, match="one `coding_rate`"):
        Scenario(gateway=Gateway(radio=Radio(coding_rate=8)))
    with pytest.raises(ValueError, match='"barn", which is no node'):
        Scenario(gateway=Gateway(orders=[{"do": "arm", "nodes": ["barn"]}]))


def test_a_misspelt_urgent_kind_is_refused():
    scenario = Scenario(nodes=[Node(radio=Radio(urgent=["runing"]))])
    with pytest.raises(InputError, match='no "runing"'):
        uplink(scenario, scenario.nodes[0], twin_key(scenario, scenario.nodes[0]))


@pytest.mark.parametrize(
    ("options", "airtime_ms", "per_hour"),
    [("--sf 9", 185.344, 1942), ("--sf 12 --region EU868", 1318.912, 27), ("--sf 11 --region US915", 741.376, 0)],
)
def test_the_airtime_command_gives_the_legal_rate(options, airtime_ms, per_hour):
    found = json.loads(CliRunner().invoke(app, ["airtime", "--bytes", "20", "--json", *options.split()]).output)
    assert (found["airtime_ms"], found["packets_per_hour"]) == (airtime_ms, per_hour)


@pytest.mark.parametrize(("count", "radius_m"), [(10**9, 100), (0, 100), (5, float("nan"))])
def test_too_many_nodes_or_no_radius_are_refused_at_once(count, radius_m):
    with pytest.raises(InputError, match="1 to 1,000 nodes"):
        scatter(count, radius_m)
