"""One node or gateway at run time: delivers its actors' messages and carries out their effects."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeAlias, TypeVar

from actors.actor import (
    Actor,
    Address,
    Boot,
    Capture,
    Effect,
    Message,
    Move,
    ReadGauges,
    RunJob,
    Send,
    SetTimer,
    Sleep,
    Transmit,
    Turn,
    Write,
)
from actors.arrays import Image
from actors.messages import DeviceState, Frame
from actors.ports import Board, Camera, Done, Gauges, Head, Job, PowerSwitch, Radio, Reply, Store, StoreError
from actors.upkeep.notices import Captured, Commanded
from twin.runtime.clock import Clock
from twin.runtime.helm import Helm
from twin.runtime.mailbox import Mailbox
from twin.runtime.store import MemoryStore

Observer: TypeAlias = Callable[[float, str, Message], None]
"""Is shown the time, the node's name and each message published there. It cannot answer."""

Tap: TypeAlias = Callable[[float, Address, Message, Sequence[Effect] | None], None]
"""Is shown each turn of an actor: the time, its message, and its effects, or `None` if it failed. It cannot answer."""

Progress: TypeAlias = Callable[[float, float | None], None]
"""Is told how much is done, and of how much if that is known."""

_Device = TypeVar("_Device")
_REWRITE_S = 5.0


@dataclass(frozen=True, slots=True)
class Devices:
    camera: Camera | None = None
    head: Head | None = None
    board: Board | None = None
    radio: Radio | None = None
    gauges: Gauges | None = None
    store: Store = field(default_factory=MemoryStore)
    switch: PowerSwitch | None = None


@dataclass(frozen=True, slots=True)
class Software:
    """All that a reboot loses."""

    actors: Mapping[str, Actor]
    jobs: Sequence[Job] = ()


class Station:
    """`cpu_s` is the host's time by actor and job, `turns` counts each actor's, and `image` is what a job last read.

    They are for onlookers, and no actor can see them.
    """

    def __init__(self, name: str, clock: Clock, devices: Devices, observers: Sequence[Observer] = ()) -> None:
        self.name, self._clock, self._devices, self._observers = name, clock, devices, observers
        self.cpu_s: defaultdict[str, float] = defaultdict(float)
        self.turns: Counter[str] = Counter()
        self.image: Image | None = None
        self.tap: Tap | None = None
        self.helm = Helm(self._drive, clock.soon)
        self._actors: Mapping[str, Actor] = {}
        self._jobs: dict[type[Message], Job] = {}
        self._mailboxes: dict[str, Mailbox] = {}
        for device in (devices.radio, devices.switch):
            if device:
                device.listen(partial(clock.soon, self.publish))

    def boot(self, software: Software) -> None:
        """Start these actors from the store. Answers owed to the ones before go to mailboxes that nobody reads."""
        self._actors, self._jobs = software.actors, {job.serves: job for job in software.jobs}
        self.helm.forget()
        self._mailboxes = {name: Mailbox(Address(self.name, name)) for name in self._actors}
        for name, mailbox in self._mailboxes.items():
            self._post(name, mailbox, Boot(self._devices.store.read(name)))

    def halt(self) -> None:
        """Lose the actors, as a power cut does."""
        self.boot(Software({}))

    @property
    def jobs_s(self) -> float:
        """The part of `cpu_s` that went on pixels."""
        return sum(self.cpu_s.get(job.name, 0.0) for job in self._jobs.values())

    @property
    def unread(self) -> dict[str, int]:
        """How many messages wait for each actor."""
        return {name: len(mailbox) for name, mailbox in self._mailboxes.items()}

    def publish(self, message: Message) -> None:
        for observe in self._observers:
            observe(self._clock.now_s, self.name, message)
        self._tell(message)

    def _tell(self, message: Message) -> None:
        for name, actor in self._actors.items():
            if isinstance(message, actor.subscribes):
                self._post(name, self._mailboxes[name], message)

    def _post(self, name: str, mailbox: Mailbox, message: Message) -> None:
        if mailbox is self._mailboxes.get(name):
            mailbox.put(message)
            self._clock.after(0, self._deliver, name, mailbox)

    def _deliver(self, name: str, mailbox: Mailbox) -> None:
        if not mailbox or mailbox.held or mailbox is not self._mailboxes.get(name):
            return
        now_s, message, started_s = self._clock.now_s, mailbox.take(), time.thread_time()
        try:
            effects = self._actors[name].handle(now_s, message)
        except Exception:
            if self.tap:
                self.tap(now_s, mailbox.owner, message, None)
            raise
        self.cpu_s[name] += time.thread_time() - started_s
        self.turns[name] += 1
        if self.tap:
            self.tap(now_s, mailbox.owner, message, effects)
        self._carry_out_all(effects, name, mailbox)

    def _carry_out_all(self, effects: Sequence[Effect], name: str, mailbox: Mailbox) -> None:
        """A write that fails is tried until it works. The effects after it, and the actor, wait for that."""
        reply = partial(self._clock.soon, self._answer, name, mailbox)
        for index, effect in enumerate(effects):
            if mailbox is not self._mailboxes.get(name):
                return
            try:
                self._carry_out(effect, name, reply)
            except StoreError as error:
                self._clock.after(_REWRITE_S, self._carry_out_all, effects[index:], name, mailbox)
                self._hold(name, mailbox, True, str(error))
                return
        if mailbox.held:
            self._hold(name, mailbox, False)

    def _hold(self, name: str, mailbox: Mailbox, held: bool, reason: str = "") -> None:
        failed_before = any(other.held for other in self._mailboxes.values())
        mailbox.held = held
        if failed_before != any(other.held for other in self._mailboxes.values()):
            self.publish(DeviceState("store", not held, reason))
        for _ in range(0 if held else len(mailbox)):
            self._clock.after(0, self._deliver, name, mailbox)

    def _answer(self, name: str, mailbox: Mailbox, message: Message) -> None:
        self._post(name, mailbox, message)
        if isinstance(message, Frame):
            self._tell(Captured(message))

    def _carry_out(self, effect: Effect, name: str, reply: Reply) -> None:
        devices = self._devices
        match effect:
            case Send(message):
                self.publish(message)
            case SetTimer(after_s, message):
                self._clock.after(after_s, self._post, name, self._mailboxes[name], message)
            case Write(changes):
                devices.store.write(name, changes)
            case Capture():
                self._fitted(devices.camera, effect).capture(reply)
            case RunJob(request):
                # The picture is taken now, since another may be captured while the job waits for a core.
                job, self.image = self._jobs[type(request)], self._fitted(devices.camera, request).pixels()
                self._fitted(devices.board, effect).run(partial(self._work, job, self.image, request), reply)
            case Move() | Turn():
                self.helm.ask(effect, reply)
            case ReadGauges():
                self._fitted(devices.gauges, effect).read(reply)
            case Transmit():
                self._fitted(devices.radio, effect).transmit(effect, reply)
            case Sleep():
                self._fitted(devices.switch, effect).sleep(effect)

    def _drive(self, command: Move | Turn, reply: Reply) -> None:
        self._fitted(self._devices.head, command).command(command, reply)
        self._tell(Commanded(command))

    def _work(self, job: Job, image: Image, request: Message) -> Done:
        started_s = time.thread_time()
        done = job.run(image, request)
        self.cpu_s[job.name] += time.thread_time() - started_s
        return done

    def _fitted(self, device: _Device | None, need: object) -> _Device:
        if device is None:
            raise LookupError(f"{self.name} has no device for {type(need).__name__}")
        return device
