"""A deployed node."""

from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial

from actors.actor import Message
from actors.errors import InputError
from twin.assembly.node import node_software
from twin.checkup.hatch import Hatch
from twin.field.drivers import open_devices, open_store
from twin.field.folder import NodeFolder
from twin.field.journal import Journal
from twin.field.memory import free_all, keep_tidy
from twin.field.readiness import flaws_of_node
from twin.field.switch import CommandSwitch
from twin.field.system import feed_watchdog, keep_time, log
from twin.output.wishes import require_recorded
from twin.recording.header import FOLDER
from twin.recording.recorder import LIMIT_MB, Recorder
from twin.runtime.clock import WallClock
from twin.runtime.station import Devices, Observer, Station

_STUCK_S = 120.0  # a job that has run for this long will never end; assumed
_UNSURE = "The system's clock is not synchronised: zones stay armed until the gateway tells the time"


def run_node(folder: NodeFolder, record_mb: float | None = LIMIT_MB, pictures: bool = False) -> None:
    """Until it is interrupted. It boots afresh after each sleep. With no `record_mb`, nothing is recorded."""
    require_recorded(pictures, record_mb is not None)
    if flaws := list(flaws_of_node(folder.node)):
        raise InputError(f'node "{folder.node.name}" cannot run: {"; ".join(flaws)}')
    switch = CommandSwitch(folder.node.devices.sleep)
    while True:
        _stay_awake(folder, switch, record_mb, pictures)
        switch.clock = None  # the last hold on this boot's parts
        free_all()
        switch.switch_off()


def _stay_awake(folder: NodeFolder, switch: CommandSwitch, record_mb: float | None, pictures: bool) -> None:
    def tell(message: Message) -> None:
        station.publish(message)

    node = folder.node.model_copy(update={"devices": folder.node.devices.model_copy(update={"board": "host"})})
    software = node_software(folder.scenario, node, folder.key)
    switch.clock = clock = WallClock()
    with ExitStack() as stack:
        # The store comes first, since its lock keeps a second process away from the devices.
        store = stack.enter_context(closing(open_store(folder.store_path, partial(clock.soon, tell))))
        observers: list[Observer] = [Journal(), Hatch(folder.store_path.parent, clock, tell, node.at[:2])]
        recorder = None
        if record_mb is not None:
            place = folder.store_path.parent / FOLDER
            recorder = Recorder(place, folder.scenario, "node", node=node.name, limit_mb=record_mb)
            software = replace(software, actors={**software.actors, "uplink": recorder.uplink(node, folder.key)})
            stack.callback(recorder.close)
        real = stack.enter_context(open_devices(node, clock, tell))
        devices = Devices(real.camera, real.head, real.board, real.radio, real.gauges, store, switch)
        station = Station(node.name, clock, devices, observers)
        if recorder:
            recorder.attach([station], observers)
            recorder.cameras |= {node.name: real.camera} if pictures and real.camera else {}
        station.boot(software)
        keep_time(clock, tell, folder.scenario.start_moment.tzinfo, _UNSURE)
        keep_tidy(clock)
        feed_watchdog(clock, lambda: real.board is not None and real.board.longest_job_s < _STUCK_S)
        log.info("Node %s starts: %s", node.name, ", ".join(map(" ".join, node.devices.real.items())))
        clock.run()
