import asyncio
import threading
import time
from functools import partial
from multiprocessing.connection import Connection

import pytest

from tui.room.app import Room, Wishes
from twin import Scenario, open_session, run
from twin.control.player import Pace
from twin.control.remote import Remote
from twin.control.worker import serve

PATIENCE_S = 90


class Threaded(Remote):
    """The real worker, but on a thread, which saves a process's imports."""

    def _launch(self, far):
        self._thread = threading.Thread(target=serve, args=[Connection(far.detach())])
        self._thread.start()

    def _reap(self):
        self._thread.join()


class Visitor:
    def __init__(self, room, pilot):
        self.room, self.pilot = room, pilot

    @property
    def strips(self):
        return self.room.screen._compositor.render_strips()

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.strips)

    async def until(self, holds):
        deadline_s = time.monotonic() + PATIENCE_S
        while not holds():
            assert time.monotonic() < deadline_s, self.text
            await asyncio.sleep(0.02)

    async def sees(self, *wanted, without=()):
        await self.until(lambda: all(w in self.text for w in wanted) and not any(w in self.text for w in without))

    async def press(self, keys, *wanted, without=()):
        await self.pilot.press(*keys.split())
        await self.sees(*wanted, without=without)


@pytest.fixture(scope="session")
def sites():
    """In fast mode. At 2 s a runner passes `gate`, and at 4 s another passes where nobody looks."""
    fixed = {"kind": "fixed", "tilt_deg": -18}
    yard = {
        "name": "yard",
        "fast": True,
        "duration": 30,
        "site": {"fences": [[[-20, 18], [20, 18]]]},
        "nodes": [
            {"name": "gate", "patrol": fixed, "detector": {"max_fps": 4}},
            {"name": "shed", "at": [30, 0, 5], "patrol": fixed | {"pan_deg": 90}, "detector": {"max_fps": 1}},
        ],
        "people": [
            {"does": "running", "start": 2, "path": [[-7, 13], [7, 13]]},
            {"does": "running", "start": 4, "path": [[-7, -13], [7, -13]]},
        ],
    }
    return {"yard": Scenario.model_validate(yard)}


@pytest.fixture(scope="session")
def recorded(sites, tmp_path_factory):
    run(sites["yard"], out=(folder := tmp_path_factory.mktemp("run")), record=True)
    return str(folder)


@pytest.fixture(scope="session")
def visit(sites):
    """Runs `script(visitor)` in a room that starts paused, and returns the room."""

    def connect(source, first, tell):
        return Threaded(partial(open_session, sites.get(source, source)), tell)

    async def go(room, script, size):
        async with room.run_test(size=size) as pilot:
            await script(Visitor(room, pilot))

    def visit(source, script, size=(80, 24), graphics=None, **wishes):
        room = Room(source, Wishes(Pace(paused=True), None, 1e9, graphics, **wishes), connect)
        try:
            asyncio.run(go(room, script, size))
        finally:
            for remote in room.remotes:
                remote.close()
        return room

    return visit
