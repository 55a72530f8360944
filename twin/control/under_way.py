"""A session on a run that is happening: a simulation, or a node with real devices."""

import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias, cast

from actors.actor import Message, Move
from actors.arrays import Image
from actors.errors import InputError
from actors.geometry import Pose
from twin.control import logbook
from twin.control.brake import Brake
from twin.control.chronicle import Chronicle
from twin.control.overview import Ability, Entry, Gauges, Glimpse, Mail, Overview, Setting
from twin.control.rates import Rates
from twin.control.requests import Intrusion, Nudge, Request, Step
from twin.control.session import Outcome, Session
from twin.control.steering import nudged, require_steerable
from twin.recording.commands import FaultAdded, PersonAdded, Steered, fault_text
from twin.rig.snapshot import NodeSnapshot
from twin.runtime.clock import Enough

if TYPE_CHECKING:  # with a real camera, no world code is loaded
    from twin.live.bench import Bench
    from twin.simulation import Simulation

Run: TypeAlias = "Simulation | Bench"

_LONGEST_STEP_S = 3.0  # or two frames' time. No key is answered during a step, and a node that is off has no frame
_SHARE = 0.05  # of the host's time that goes on verdicts, in a hurry
_BUSY = " busy"  # beside the actors' names
_CANNOT: dict[Ability, str] = {
    "pace": "a run on the wall clock cannot be stepped",
    "intrude": "nobody can be added to a real camera's picture: walk past it",
}


class UnderWay(Session):
    """`stack` is closed when the run ends, and `outcome` is asked after that."""

    def __init__(self, run: Run, setting: Setting, stack: ExitStack, outcome: Callable[[], Outcome]) -> None:
        super().__init__(run.scenario)
        self._run, self.setting, self._stack, self._outcome = run, setting, stack, outcome
        self._stations, self._chronicle = run.stations, Chronicle()
        self._rates: defaultdict[str, Rates] = defaultdict(Rates)
        self._pictures: dict[str, Image | None] = {}
        self._timeline: tuple[Entry, ...] = ()
        self._verdict = *run.verdict(), cast(float | None, 0.0)
        self._verdict_due_s, self._commanded, self._people = 0.0, False, len(run.scenario.people)
        self._closed: Outcome | None = None
        if setting.source == "hardware":
            self.brake = Brake.of(self._nodes[self.named(None)])
        run.observers += [self._note, self._chronicle]

    @property
    def now_s(self) -> float:
        return self._run.now_s

    @property
    def finished(self) -> bool:
        return self._closed is not None

    def advance(self, seconds: float, enough: Enough | None = None) -> None:
        if not self.finished:
            self._run.advance(seconds, enough)
            if self._run.finished:
                self.close()

    def close(self, failure: BaseException | None = None) -> Outcome:
        if self._closed is None:
            self._closed = Outcome()
            if failure := failure or (None if self.now_s else InputError("the run never began")):
                self._stack.__exit__(type(failure), failure, None)
            else:
                self._stack.close()
                self._closed = self._outcome()
        return self._closed

    def post(self, request: Request) -> None:
        if self.finished:
            raise InputError("the run is over")
        match request:
            case Step(node, back=False):
                self._require("pace")
                book = self._logbooks[self.named(node)]
                heard_s, longest_s = book.heard_s, max(_LONGEST_STEP_S, 2 / self._nodes[node].detector.max_fps)
                self.advance(longest_s, lambda: book.heard_s > heard_s)
                self.advance(0)
            case Nudge(node):
                pose = self._logbooks[self.named(node)].aim or self._pose(node)
                self.post(Steered(node, Move(nudged(self._nodes[node], pose, request))))
            case Steered(node, command) if command or self._stations[self.named(node)].helm.held:
                require_steerable(self._scenario, self._nodes[self.named(node)])
                self._run.steer(node, command)
            case Steered():
                pass
            case Intrusion(node):
                self._require("intrude")
                from twin.control.intruders import intruder

                mount, view = self._nodes[self.named(node)].at, self._view(node, self._pose(node))
                self.post(PersonAdded(intruder(self._scenario, request, mount, view, self.now_s, self._people)))
            case PersonAdded(person):
                self._run.add_person(person)
                self._people += 1
            case FaultAdded(fault):
                self._run.add_fault(fault)
            case _:
                raise InputError("only a recording can go back or ahead: save this run with --out, and open that")
        self._commanded = True

    def overview(self, node: str | None = None, *, hurried: bool = False) -> Overview:
        node, now_s, snapshot, world = self.named(node), self.now_s, self._run.snapshot(), self._run.world
        book, own, around = self._logbooks[node], snapshot.nodes[node], self._surroundings[node]
        picture = self._pictures.get(node) if own.state == "running" else None
        if world and not self.setting.fast:
            around.survey(self._run.viewpoints[node].background, now_s)
        elif book.seen and picture is not None:
            around.add(picture, book.seen.frame.view, now_s)
        self._judge(hurried and not self.finished)
        return Overview(
            time_s=now_s,
            finished=self.finished,
            node=node,
            glimpses={
                name: Glimpse(each.state, self._view(name, each.pose), self._logbooks[name].tracked(now_s))
                for name, each in snapshot.nodes.items()
            },
            gauges=self._gauges(node, own),
            seen=book.seen if own.state == "running" else None,
            windows=book.windows(book.seen),
            alerts=book.alerts(now_s),
            picture=picture,
            caption="fast mode draws no pictures" if self.setting.fast else "no frame yet" * (not book.seen),
            panorama=around.image,
            aim=book.aim,
            people=tuple(feet[:2] for feet in world.positions(now_s).values()) if world else None,
            faults=tuple(map(fault_text, snapshot.faults)),
            timeline=self._timeline,
        )

    def _note(self, now_s: float, station: str, message: Message) -> None:
        if isinstance(message, logbook.KINDS):
            book = self._logbooks[logbook.node_of(station, message)]
            before = book.seen
            book.note(now_s, message)
            if book.seen is not before and not self.setting.fast:
                self._pictures[station] = self._stations[station].image

    def _judge(self, hurried: bool) -> None:
        """In a hurry, a command shows at once, among the verdicts that were there."""
        started_s, due = time.thread_time(), time.monotonic() >= self._verdict_due_s and not self._commanded
        if due or not hurried:
            self._verdict = *self._run.verdict(), None if self.finished else self.now_s
        elif not self._commanded:
            return
        timeline, self._commanded = self._chronicle.timeline(*self._verdict), False
        self._timeline = self._timeline if timeline == self._timeline else timeline
        self._verdict_due_s = max(self._verdict_due_s, time.monotonic() + (time.thread_time() - started_s) / _SHARE)

    def _gauges(self, node: str, own: NodeSnapshot) -> Gauges:
        station, gauges = self._stations[node], self._logged_gauges(node, own.state)
        per_s = self._rates[node].per_s(self.now_s, {**station.turns, _BUSY: own.busy_s})
        mail = tuple(Mail(actor, unread, per_s.get(actor, 0.0)) for actor, unread in station.unread.items())
        solar_w, load = own.solar_w if self._nodes[node].power.panel else None, min(per_s[_BUSY], 1)
        return replace(gauges, vitals=own.vitals, load=load, watts=own.watts, solar_w=solar_w, mail=mail)

    def _pose(self, node: str) -> Pose:
        return self._run.snapshot().nodes[node].pose

    def _require(self, ability: Ability) -> None:
        if ability not in self.setting.abilities:
            raise InputError(_CANNOT[ability])
