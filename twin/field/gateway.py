"""A deployed gateway."""

from contextlib import ExitStack, closing
from functools import partial
from logging import INFO, WARNING

from actors.actor import Message
from actors.errors import InputError
from twin.assembly.linking import codebook, gateway_software
from twin.checkup.hatch import Hatch, OutletState
from twin.field.drivers import open_radio, open_store
from twin.field.fitting import hardware
from twin.field.folder import GatewayFolder
from twin.field.journal import Journal
from twin.field.memory import keep_tidy
from twin.field.system import feed_watchdog, keep_time, log
from twin.recording.header import FOLDER
from twin.recording.recorder import LIMIT_MB, Recorder
from twin.runtime.clock import WallClock
from twin.runtime.station import Devices, Observer, Station

_UNSURE = (
    "The system's clock is not synchronised: alerts get no time, and every node stays armed. "
    "With a hardware clock and no network, set gateway.devices.trust_clock"
)


def run_gateway(folder: GatewayFolder, record_mb: float | None = LIMIT_MB) -> None:
    """Until it is interrupted. With no `record_mb`, nothing is recorded."""

    def publish(message: Message) -> None:
        station.publish(message)

    def note(state: OutletState) -> None:
        log.log(INFO if state.working else WARNING, "Outlet: %s %s", state.outlet, state.detail or "works")
        hatch.note_outlet(state)

    scenario, clock = folder.scenario, WallClock()
    given, tuning, tell = scenario.gateway.devices, scenario.gateway.radio, partial(clock.soon, publish)
    if not (given.radio and tuning):
        raise InputError("the gateway has no radio: give --radio, or set gateway.devices.radio and provision again")
    software = gateway_software(scenario, folder.keys)
    pairs = enumerate(zip(scenario.nodes, folder.keys, strict=True), 1)
    kinds = {node.name: codebook(scenario, node, number, key).kinds for number, (node, key) in pairs}
    hatch = Hatch(folder.store_path.parent, clock, publish)
    with ExitStack() as stack:
        store = stack.enter_context(closing(open_store(folder.store_path, tell)))
        outlets = stack.enter_context(closing(hardware("publisher")(store, kinds, tell, note, *given.outlets)))
        hatch.behind = outlets.behind
        radio = stack.enter_context(closing(open_radio(given.radio, tuning, tell)))
        observers: list[Observer] = [Journal(), hatch, outlets.observe]
        station = Station("gateway", clock, Devices(radio=radio, store=outlets), observers)
        if record_mb is not None:
            recorder = Recorder(folder.store_path.parent / FOLDER, scenario, "gateway", limit_mb=record_mb)
            stack.callback(recorder.close)
            recorder.attach([station], observers)
            software = recorder.gateway_software(folder.keys)
        station.boot(software)
        keep_time(clock, publish, scenario.start_moment.tzinfo, _UNSURE, trusted=given.trust_clock)
        keep_tidy(clock)
        feed_watchdog(clock)
        passes_to = ", ".join(map(str, filter(None, [given.mqtt, *given.notify]))) or "nobody"
        log.info("Gateway starts: radio %s, %d node(s), alerts go on to %s", given.radio, len(kinds), passes_to)
        clock.run()
