import threading
from dataclasses import dataclass

import pytest

from actors.actor import Address, Boot, Message, Send, SetTimer, Write
from actors.geometry import View
from actors.messages import Frame
from twin.runtime.clock import Clock, WallClock
from twin.runtime.host import HostBoard
from twin.runtime.mailbox import BOUND, Mailbox
from twin.runtime.station import Devices, Software, Station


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
    threading.Timer(0.05, clock.soon, [clock.stop]).start()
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
