import threading
from dataclasses import dataclass

import pytest

from actors.actor import Address, Boot, Message, Send, SetTimer, Write
from actors.geometry import View
from actors.messages import DeviceState, Frame, Received
from actors.ports import StoreError
from twin.runtime.clock import Clock, WallClock
from twin.runtime.host import HostBoard
from twin.runtime.mailbox import BOUND, Mailbox
from twin.runtime.station import Devices, Software, Station
from twin.runtime.store import MemoryStore


@dataclass(frozen=True)
class Note(Message):
    text: str


class Scripted:
    subscribes = (Note,)

    def __init__(self, *on_boot):
        self.on_boot, self.log = on_boot, []

    def handle(self, now_s, message):
        self.log.append((now_s, message))
        return self.on_boot if isinstance(message, Boot) else []


def test_a_message_stays_on_its_node_and_a_timer_returns_to_its_owner():
    clock, neighbour, stranger = Clock(), Scripted(), Scripted()
    speaker = Scripted(Send(Note("all")), SetTimer(2.5, Note("mine")))
    Station("one", clock, Devices()).boot(Software({"speaker": speaker, "neighbour": neighbour}))
    Station("two", clock, Devices()).boot(Software({"speaker": stranger}))
    clock.run()
    assert speaker.log[1:] == [(0, Note("all")), (2.5, Note("mine"))]
    assert neighbour.log[1:] == [(0, Note("all"))]
    assert stranger.log[1:] == []


def test_a_reboot_keeps_the_store_and_loses_the_timers():
    clock, reborn = Clock(), Scripted()
    station = Station("one", clock, Devices())
    station.boot(Software({"a": Scripted(Write({"kept": "1"}), SetTimer(5, Note("old")))}))
    clock.after(1, station.boot, Software({"a": reborn}))
    clock.run()
    assert reborn.log == [(1, Boot({"kept": "1"}))]


def test_the_newest_frame_wins_and_nothing_else_is_dropped():
    mailbox, frames = Mailbox(Address("one", "a")), [Frame(n, n, View(1, 1)) for n in (1, 2)]
    for message in (frames[0], Note("a"), frames[1], Note("b")):
        mailbox.put(message)
    assert [mailbox.take() for _ in range(len(mailbox))] == [Note("a"), frames[1], Note("b")]
    with pytest.raises(OverflowError, match="one/a"):
        for _ in range(BOUND + 1):
            mailbox.put(Note("flood"))


def test_the_wall_clock_wakes_for_another_thread_long_before_its_next_timer():
    clock, fired = WallClock(), []
    clock.after(30, fired.append, "timer")
    clock.after(0, threading.Timer(0.05, clock.soon, [clock.stop]).start)
    clock.run(60)
    assert (fired, 0.04 < clock.now_s < 20) == ([], True)


def test_timers_fire_while_a_job_blocks_and_its_failure_stops_the_run():
    clock, released = WallClock(), threading.Event()

    def job():
        raise RuntimeError(f"released: {released.wait(20)}")

    HostBoard(clock).run(job, lambda _: None)
    clock.after(0.05, released.set)
    with pytest.raises(RuntimeError, match="released: True"):
        clock.run(60)


def test_after_a_failed_write_nothing_is_sent_until_it_has_been_stored():
    class FullForAWhile(MemoryStore):
        def write(self, actor, changes):
            if clock.now_s < 8:
                raise StoreError("full")
            super().write(actor, changes)

    clock, store, log = Clock(), FullForAWhile(), []
    writer = Scripted(Write({"nonce": "1"}), Send(Note("sent")))
    station = Station("one", clock, Devices(store=store), [lambda now_s, _, message: log.append((now_s, message))])
    station.boot(Software({"a": writer}))
    clock.after(1, station.publish, Note("meanwhile"))
    clock.run()
    assert log[0] == (0, DeviceState("store", False, "full"))
    assert log[2:] == [(10, Note("sent")), (10, DeviceState("store", True))]
    assert (writer.log[1], store.read("a")) == ((10, Note("meanwhile")), {"nonce": "1"})


def test_packets_do_not_pile_up_for_an_actor_that_waits_for_the_store():
    mailbox = Mailbox(Address("gateway", "gateway"))
    mailbox.held = True
    for _ in range(2 * BOUND):
        mailbox.put(Received(b"another try", -90))
    mailbox.put(Note("kept"))
    assert (len(mailbox), mailbox.take()) == (1, Note("kept"))


@pytest.mark.parametrize("kind", [Clock, WallClock])
def test_a_clock_carries_on_from_where_it_was_left(kind):
    clock, fired = kind(), []
    clock.after(0.03, fired.append, "timer")
    clock.run(0.02)
    assert (clock.now_s, fired) == (0.02, [])
    clock.run(0.04)
    assert (clock.now_s, fired) == (0.04, ["timer"])


def test_a_tap_sees_each_turn_with_its_time_and_effects():
    clock, seen, timer = Clock(), [], SetTimer(2.5, Note("mine"))
    station = Station("one", clock, Devices())
    station.tap = lambda *turn: seen.append(turn)
    station.boot(Software({"a": Scripted(timer)}))
    assert station.unread == {"a": 1}
    clock.run()
    assert seen == [(0, Address("one", "a"), Boot({}), (timer,)), (2.5, Address("one", "a"), Note("mine"), [])]
