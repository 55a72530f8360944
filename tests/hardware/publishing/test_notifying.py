import logging
from datetime import datetime
from typing import get_args

import pytest

from actors.errors import InputError
from actors.link.ledger import Record
from actors.messages import Alert, DeviceState, Trouble, TroubleKind
from actors.ports import StoreError
from hardware.publishing.wording import sentence

NIGHT, MORNING = (datetime.fromisoformat(f"2025-03-20T{time}+05:30") for time in ("02:14", "08:00"))


def said(event, time=NIGHT, **more):
    kind = "alert" if isinstance(event, Alert) else "trouble"
    return sentence(Record(node="gate", id="1", time=time, received=time, **{kind: event}, **more), MORNING)


def test_a_record_reads_as_one_plain_line():
    assert said(Alert("zone_entry", 0, (0, 0), 1, 1, 0, "Diesel store")) == "Person in Diesel store, 02:14"
    assert (
        said(Alert("gathering", 0, (0, 0), 5, 1, 0), time_sure=False) == "5 people gathering at gate, 02:14 or earlier"
    )
    assert said(Alert("soccer_ball", 0, (0, 0), 1, 1, 0, "{who}"), None) == "Soccer ball at {who}, time unknown"
    assert said(Trouble("low_battery", 0)) == "Low battery at gate, 02:14"
    assert said(Trouble("silent", 0), NIGHT.replace(day=3)) == "gate has gone silent, 3 Mar 02:14"
    kinds = get_args(TroubleKind)
    assert len({said(Trouble(kind, 0, over)) for kind in kinds for over in (False, True)}) == 2 * len(kinds)


def test_a_failing_service_gets_each_alert_once_when_it_is_back_and_no_token_is_shown(gateway, webhook, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    hook = webhook()
    hook.status = 500
    gateway.start(notify=[hook.url])
    gateway.alert()
    gateway.alert()
    gateway.becomes(False)
    gateway.start(notify=[hook.url])
    hook.status = 200
    gateway.catches_up()
    assert hook.ids() == ["life-1", "life-2"]
    assert hook.taken[0]["message"] == "Person in Diesel store, 20 Mar 02:14\nNode gate, id life-1"
    shown = [caplog.text, *capfd.readouterr(), gateway.states, gateway.store.read("publisher"), gateway.publisher]
    assert hook.token not in repr(shown)


def test_a_brief_fault_of_the_gateway_wakes_nobody(gateway, webhook, monkeypatch):
    monkeypatch.setattr("hardware.publishing.faults._GRACE_S", 600)
    gateway.start(notify=[(hook := webhook()).url])
    for working in (False, True):
        gateway.publisher.observe(0, "gateway", DeviceState("radio", working))
        gateway.alert()
        gateway.catches_up()
    assert hook.ids() == ["life-1", "life-2"]


def test_a_slow_service_holds_up_neither_the_gateway_nor_another(gateway, webhook):
    slow, quick = webhook(), webhook()
    slow.open.clear()
    gateway.start(notify=[slow.url, quick.url])
    for _ in range(3):
        gateway.alert()
    gateway.eventually(lambda: gateway.publisher.behind() == ["notification URL 1 (json)"] and slow.got)
    assert (len(quick.taken), len(slow.got)) == (3, 1)


def test_a_new_service_skips_the_past_and_a_corrected_url_takes_over_what_waited(gateway, webhook):
    wrong, right = webhook(), webhook()
    wrong.status = 401
    gateway.alert()
    gateway.start(notify=[wrong.url])
    gateway.alert()
    gateway.start(notify=[right.url])
    gateway.catches_up()
    assert right.ids() == ["life-2"]


def test_neither_a_damaged_record_nor_a_full_disk_stops_or_repeats_the_rest(gateway, webhook, monkeypatch):
    hook, write = webhook(), gateway.store.write

    def only_the_gateway(actor, changes):
        if actor != "gateway":
            raise StoreError("full")
        write(actor, changes)

    monkeypatch.setattr(gateway.store, "write", only_the_gateway)
    gateway.start(notify=[hook.url])
    gateway.publisher.write("gateway", {"logged": "1", "log/000000000001": "{"})
    gateway.alert()
    gateway.alert()
    gateway.catches_up()
    assert (hook.ids(), [state.working for state in gateway.states]) == (["life-2", "life-3"], [False, True])


@pytest.mark.parametrize(("markup", "escaped"), [("html", "&lt;b&gt;"), ("markdown", r"\*x\*")])
def test_markup_in_a_name_stays_text(gateway, webhook, monkeypatch, markup, escaped):
    hook = webhook()
    monkeypatch.setenv("HOOK", f"{hook.url}&format={markup}")
    gateway.start(notify=["{env:HOOK}"])
    gateway.alert("<b>*x*", "<b>*x*")
    gateway.catches_up()
    assert escaped in hook.taken[0]["message"]
    assert "<b>*x*" not in hook.taken[0]["message"] + hook.taken[0]["title"]


@pytest.mark.parametrize("url", ["hunter2", "nosuch://hunter2", "tgram://hunter2"])
def test_a_bad_url_is_refused_without_its_token(gateway, caplog, url):
    caplog.set_level(logging.DEBUG)
    with pytest.raises(InputError, match="notification URL 1") as refusal:
        gateway.start(notify=[url])
    assert "hunter2" not in f"{refusal.value}{caplog.text}"
