import math
from datetime import timedelta

import numpy as np
import pytest

from actors.actor import Boot, Transmit
from actors.errors import InputError
from actors.link.gateway import GatewayActor
from actors.link.news import Acknowledged, Heartbeat, Withdrawn
from actors.messages import Alert, CalendarTime, Delivered, Outbox, Queued, Received, Reported, Trouble, Vitals
from actors.ports import StoreError
from twin.assembly.linking import twin_key, uplink
from twin.scenario.scenario import Scenario


def troubles(link):
    return [(report.trouble.kind, report.trouble.over) for report in link.said(Reported)]


def wipe(store, actor):
    store.write(actor, dict.fromkeys([*store.read(actor), *dict(store.history(actor, limit=10_000))]))


def test_an_alert_arrives_in_one_packet_s_time_and_is_logged_with_its_date(link):
    link.alert("zone_entry", "Yard")
    link.wait(5)
    assert link.times_s(Delivered) == [pytest.approx(10 + 0.2058, abs=0.001)]  # 24 bytes at SF9
    [record] = link.log
    assert (record.node, record.alert.kind, record.alert.zone, record.alert.count) == ("gate", "zone_entry", "Yard", 2)
    assert record.alert.at == pytest.approx((103, -40), abs=0.03)
    assert abs(record.time - link.start - timedelta(seconds=10)) < timedelta(seconds=0.1)
    assert [outbox.waiting for outbox in link.said(Outbox)] == [1, 0, 1, 0]


def test_the_node_learns_the_local_time_before_it_may_sleep(link):
    [_, told] = link.said(CalendarTime)
    assert told.moment.hour == 14
    assert (told.moment - link.start).total_seconds() == pytest.approx(told.at_s, abs=0.07)
    order = [message for _, message in link.seen]
    assert order.index(told) < order.index(Outbox(0))


def test_an_alert_whose_acknowledgement_is_lost_is_delivered_once(link):
    link.alert()
    link.wait(0.25)
    link.air.jam(True)
    link.wait(1)
    link.air.jam(False)
    link.boot_gateway()
    link.wait(60)
    assert len(link.said(Delivered)) == len(link.log) == 1
    assert [(told.serial, told.event) for told in link.said(Acknowledged)] == [(1, link.said(Queued)[0].alert)]
    assert link.said(Outbox)[-1] == Outbox(0)


def test_after_an_outage_urgent_alerts_go_first_and_then_troubles(link):
    link.air.jam(True)
    link.alert("loitering")
    link.node.publish(Trouble("camera_blind", 10))
    link.alert("zone_entry", "Store")
    link.wait(100)
    link.air.jam(False)
    link.wait(400)
    assert [(record.alert or record.trouble).kind for record in link.log] == ["zone_entry", "camera_blind", "loitering"]


def test_a_burst_beyond_the_hour_s_airtime_is_merged_and_every_alert_keeps_its_name(link_with):
    link = link_with(region="EU868", sf=12)  # 36 s holds 24 packets
    for _ in range(30):
        link.alert("running")
        link.alert("zone_entry", "Yard")
    link.wait(60)
    raised = {queued.serial: (queued.alert.kind, queued.alert.zone) for queued in link.said(Queued)}
    assert sorted((got.serial, (got.alert.kind, got.alert.zone)) for got in link.said(Delivered)) == [*raised.items()]
    assert len(raised) == 60
    assert link.radio.airtime_s < 36


def test_a_full_outbox_keeps_the_urgent_and_reports_how_many_it_gave_up(link_with):
    link = link_with(outbox=3)
    link.air.jam(True)
    for kind in ["zone_entry", *["running"] * 9]:
        link.alert(kind)
    link.wait(1)
    link.boot_node()
    link.air.jam(False)
    link.wait(60)
    assert [got.alert.kind for got in link.said(Delivered)] == ["zone_entry", "running", "running"]
    assert sum(report.trouble.measurement for report in link.said(Reported)) == len(link.said(Withdrawn)) == 7
    assert troubles(link)[-1] == ("outbox_full", True)


def test_an_alert_keeps_its_time_through_a_day_without_power(link):
    link.air.jam(True)
    link.alert()
    link.wait(1)
    link.node.halt()
    link.air.jam(False)
    link.wait(86400)
    link.boot_node()
    link.wait(10)
    [record] = [record for record in link.log if record.alert]
    assert record.time_sure
    assert abs(record.time - link.start - timedelta(seconds=10)) < timedelta(minutes=3)


def test_an_alert_that_was_never_dated_says_so_after_a_reboot(link_with):
    link = link_with(dated=False)
    link.air.jam(True)
    link.alert()
    link.wait(1)
    link.air.jam(False)
    link.boot_node()
    link.wait(10)
    assert [(record.time, record.time_sure) for record in link.log] == [(None, False)]


def test_an_alert_with_odd_numbers_survives_a_reboot(link):
    link.air.jam(True)
    link.node.publish(
        Alert("new", 10, (np.float32(1), math.inf), np.int64(3), math.nan, -math.inf, None, (np.int64(1),))
    )
    link.wait(1)
    link.air.jam(False)
    link.boot_node()
    link.wait(10)
    assert [(record.alert.kind, record.alert.count) for record in link.log] == [("unknown", 3)]


def test_heartbeats_carry_the_vitals(link):
    link.node.publish(Vitals(temperature_c=61.2, battery=0.374))
    link.wait(1800)
    assert [(beat.battery, beat.temperature_c) for beat in link.said(Heartbeat)] == [(None, None), (0.37, 61)]
    assert (link.status.battery, link.status.armed) == (0.37, True)


def test_a_silent_node_is_reported_once_even_if_the_gateway_reboots_and_so_is_its_return(link):
    link.node.halt()
    link.wait(2 * 3600)
    assert link.times_s(Reported) == [pytest.approx(2.5 * 1800, abs=100)]
    link.boot_gateway()
    link.wait(2 * 3600)
    assert link.status.troubles == ("silent",)
    link.boot_node()
    link.wait(10)
    assert troubles(link) == [("silent", False), ("silent", True)]
    assert len({record.id for record in link.log}) == 2


def test_an_unanswered_heartbeat_lets_the_node_sleep_within_a_minute(link):
    link.air.jam(True)
    link.boot_node()
    link.wait(60)
    assert link.said(Outbox)[-2:] == [Outbox(1), Outbox(0)]


@pytest.mark.parametrize(("late_s", "within_s"), [(30, 75), (600, 330), (6 * 3600, 330)])
def test_a_node_that_starts_before_its_gateway_is_heard_within_minutes_of_it(link, late_s, within_s):
    link.gateway.halt()
    link.boot_node()
    link.wait(late_s)
    link.boot_gateway()
    link.wait(within_s)
    assert len(link.said(Heartbeat)) == 2
    link.wait(1200)
    assert len(link.said(Heartbeat)) == 2


def test_a_node_that_never_finds_its_gateway_keeps_three_quarters_of_its_airtime_for_alerts(link_with):
    link = link_with(region="EU868", sf=11)
    link.gateway.halt()
    link.boot_node()
    link.wait(10 * 3600)
    assert link.radio.airtime_s < 10 * 36 / 4 / 0.9


def test_a_node_with_no_clock_that_wakes_for_seconds_does_not_run_out_of_airtime(link_with):
    link = link_with(region="EU868", sf=12)
    for _ in range(100):
        link.node.halt()
        link.wait(1800)
        link.boot_node()
        link.wait(5)
    assert len(link.said(Heartbeat)) == 101


def test_other_zones_on_the_node_give_no_names_and_a_report(link):
    link.boot_node(zones=("Yard", "Store"))
    link.alert("zone_entry", "Yard")
    link.wait(10)
    assert [(got.alert.kind, got.alert.zone) for got in link.said(Delivered)] == [("unknown", None)]
    link.boot_node()
    link.wait(10)
    assert troubles(link) == [("settings_differ", False), ("settings_differ", True)]


def test_a_wiped_node_is_heard_again_under_new_ids(link):
    for _ in range(2):
        link.alert()
        link.wait(10)
        wipe(link.node_store, "uplink")
        link.boot_node()
    assert [got.serial for got in link.said(Delivered)] == [1, 1]
    assert len({record.id for record in link.log}) == 2


@pytest.mark.parametrize("first_heard", ["an alert", "a heartbeat"])
def test_a_node_whose_card_was_put_back_from_an_old_copy_loses_no_alert(link, first_heard):
    copy = dict(link.node_store.read("uplink"))
    for _ in range(3):
        link.alert()
    link.wait(1800)
    wipe(link.node_store, "uplink")
    link.node_store.write("uplink", copy)
    link.boot_node()
    link.wait(3600 * (first_heard == "a heartbeat"))
    link.alert("loitering")
    link.alert("zone_entry", "Yard")
    link.wait(3600)
    kinds = sorted(record.alert.kind for record in link.log if record.alert)
    assert kinds == ["loitering", "running", "running", "running", "zone_entry"]
    assert len({record.id for record in link.log}) == len(link.log)


def test_a_wiped_node_s_troubles_do_not_stay_open(link):
    link.node.publish(Trouble("head_stuck", 10))
    link.wait(10)
    wipe(link.node_store, "uplink")
    link.boot_node()
    link.wait(10)
    assert troubles(link) == [("head_stuck", False), ("head_stuck", True)]


def test_a_store_that_fails_gets_no_acknowledgement_out_until_it_works(link, monkeypatch):
    def full(actor, changes):
        raise StoreError("the disk is full")

    answers = link.mast.packets
    with monkeypatch.context() as patch:
        patch.setattr(link.gateway_store, "write", full)
        link.alert()
        link.wait(60)
    assert link.mast.packets == answers
    link.wait(400)
    assert (len(link.log), link.said(Outbox)[-1]) == (1, Outbox(0))


def test_a_store_that_stays_dead_costs_the_oldest_common_alerts_and_their_number_is_reported(link_with, monkeypatch):
    def dead(actor, changes):
        raise StoreError("the card has failed")

    link = link_with(outbox=5)
    with monkeypatch.context() as patch:
        patch.setattr(link.node_store, "write", dead)
        for kind in ["running", "zone_entry", *["running"] * 1098]:
            link.alert(kind)
            link.wait(0.1)
    link.wait(120)
    assert [got.alert.kind for got in link.said(Delivered)].count("zone_entry") == 1
    given_up = sum(report.trouble.measurement for report in link.said(Reported))
    assert len(link.said(Delivered)) + given_up in (1100, 1101)  # the first may be given up while it is on the air
    assert troubles(link)[-1] == ("outbox_full", True)


def test_a_wiped_gateway_believes_no_recording_and_hears_the_node_again(link):
    link.alert()
    link.wait(10)
    wipe(link.gateway_store, "gateway")
    link.boot_gateway()
    for received in link.said(Received):
        link.gateway.publish(received)
        link.wait(1)
    assert (link.log, len(link.said(Heartbeat))) == ([], 1)
    link.alert()
    link.wait(60)
    assert len(link.log) == 1


def test_a_node_with_another_key_is_not_heard(link):
    answers = link.mast.packets
    link.boot_node(key=b"x" * 16)
    link.alert()
    link.wait(600)
    assert (link.log, link.mast.packets) == ([], answers)


def test_the_card_is_written_once_a_heartbeat_and_twice_an_alert(link):
    before = link.node_store.writes
    link.wait(1800)
    link.alert()
    link.wait(10)
    assert link.node_store.writes - before == 3


def test_the_key_is_in_no_text(link):
    link.alert()
    link.wait(10)
    text = repr((link.book, link.seen, link.node_store.read("uplink"), link.gateway_store.read("gateway"), link.log))
    assert "kkkk" not in text
    assert "6b6b6b6b" not in text


def test_a_store_of_a_later_format_is_refused(link):
    with pytest.raises(InputError, match="format 2"):
        GatewayActor([link.book], b"").handle(0, Boot({"format": "2"}))


def test_a_real_key_never_starts_the_same_way_twice():
    def first_packet(key):
        actor = uplink(scenario, node, key)
        actor.handle(0, Boot({}))
        return [effect for effect in actor.handle(0, Trouble("camera_blind", 0)) if isinstance(effect, Transmit)]

    [node] = (scenario := Scenario()).nodes
    assert first_packet(twin_key(scenario, node)) == first_packet(twin_key(scenario, node))
    assert first_packet(b"a real node key!") != first_packet(b"a real node key!")
