"""What must hold of each device parser, whatever its input. tests/hardware/test_parsers.py checks the same.

`python -m benchmarks.fuzz TARGET -max_total_time=20` searches for a breach, with atheris and libFuzzer's options.
No target opens a port or a connection: the drivers' threads are left idle, and their parsers are fed by hand.
"""

import asyncio
import math
import sys
from contextlib import nullcontext
from functools import cache, partial
from pathlib import Path
from threading import Thread
from types import SimpleNamespace
from unittest.mock import patch
from urllib.parse import unquote

instrumented = nullcontext()
if __name__ == "__main__":
    import atheris

    instrumented = atheris.instrument_imports(include=["hardware", "actors", "urllib"])

with instrumented:
    from actors.actor import Boot
    from actors.errors import InputError
    from actors.link import bodies
    from actors.link.gateway import GatewayActor
    from actors.link.lora import Band, Modulation
    from actors.link.packet import Codebook
    from actors.messages import Received
    from hardware import gauges
    from hardware.address import options, parse
    from hardware.cameras.source import read_source
    from hardware.heads.conversation import Conversation
    from hardware.heads.gearing import Gearing
    from hardware.heads.onvif.session import Session, refusal
    from hardware.heads.onvif.unit import OnvifUnit, Spaces
    from hardware.heads.pelco.driver import PelcoUnit, _PelcoWire
    from hardware.heads.visca.driver import _ViscaWire
    from hardware.heads.visca.unit import ViscaUnit
    from hardware.heads.wire import Position
    from hardware.publishing.broker import Broker
    from hardware.publishing.topics import Topics
    from hardware.radios.address import TextOptions, options_for, settings_for
    from hardware.radios.driver import SerialRadio
    from hardware.radios.ebyte.driver import EbyteOptions, EbyteRadio
    from hardware.radios.rn2483.driver import Rn2483Radio
    from hardware.radios.rylr.driver import RylrRadio
    from twin.scenario.head import Head
    from twin.scenario.radio import Radio


class _Rn2483(Rn2483Radio):
    """The driver would hand a packet on only after asking for its strength."""

    _caught = property(fset=lambda radio, packet: packet and radio._heard(packet, None))


PASSWORD = "hunter2"
HEAD, BOOK = Head(), Codebook("gate", 1, bytes(16), (0, 0), ("running",), ("Yard",), Modulation(), Band(0, 1), 1800)
HEADS = {
    "visca": "visca:///none",
    "visca+tcp": "visca+tcp://127.0.0.1",
    "visca+sony": "visca+sony://127.0.0.1",
    "pelco": "pelco:///none",
}
RADIOS = {
    "rylr": (RylrRadio, ""),
    "rn2483": (_Rn2483, ""),
    "e32": (EbyteRadio, "?model=900T20D&jumpers=normal"),
    "e22": (EbyteRadio, "?model=900T22S&jumpers=normal"),
}
_MOST_HELD_BYTES = 600


@cache
def _fitted(kind):
    if kind in RADIOS:
        return settings_for(f"{kind}:///none", Radio(region="EU868"))
    unit = PelcoUnit() if kind == "pelco" else ViscaUnit()
    return parse(HEADS[kind]), unit, Gearing(unit, HEAD)


def hear(kind, pieces):
    """The positions or packets that a new driver makes of these pieces of its line's bytes."""
    news = []
    with patch.object(Thread, "start", lambda _: None):
        if kind in RADIOS:
            driver = RADIOS[kind][0](f"{kind}:///none{RADIOS[kind][1]}", _fitted(kind), print)
            driver.listen(lambda heard: news.append((heard.packet, heard.rssi_dbm)))
        else:
            driver = (_PelcoWire if kind == "pelco" else _ViscaWire)(*_fitted(kind), news.append)
    for piece in pieces:
        (driver._took if isinstance(driver, SerialRadio) else driver._hear)(piece)
        parts = [getattr(driver, name, driver) for name in ("_splitter", "_lines", "_frames")]
        held = [value for part in parts if part is not driver for value in vars(part).values()]
        assert sum(len(value) for value in held if isinstance(value, bytes)) <= _MOST_HELD_BYTES
    if isinstance(driver, Conversation):
        return [(said.motor, said.value) for said in news if isinstance(said, Position)]
    return news


def line(kind, data):
    """However the bytes are split, the same is heard. Sony's dialect comes in datagrams, which are not split."""
    size = data[0] % 16 + 1 if data else 1
    pieces = data.split(b"|") if kind == "visca+sony" else [data[at : at + size] for at in range(0, len(data), size)]
    assert hear(kind, pieces) == hear(kind, [data]) or kind == "visca+sony"


@cache
def _onvif_session():
    async def log_in():
        session = Session(parse("onvif://127.0.0.1"), OnvifUnit(), zooms=True)
        session._camera.xaddrs["http://www.onvif.org/ver20/ptz/wsdl"] = "http://127.0.0.1/ptz"
        session._ptz, session._profile = await session._camera.create_ptz_service(), {"ProfileToken": "main"}
        await session.close()
        return session

    loop = asyncio.new_event_loop()
    return loop, loop.run_until_complete(log_in()), Spaces(OnvifUnit(), Gearing(OnvifUnit(), HEAD))


def onvif(reply):
    """An answer to GetStatus gives finite positions, or else a word of refusal that is fit to show, if any."""
    loop, session, spaces = _onvif_session()

    async def post_xml(*_):
        return SimpleNamespace(
            status_code=400 if b"Fault" in reply else 200, content=reply, headers={}, encoding="utf-8"
        )

    session._ptz.transport.post_xml = post_xml
    try:
        position = loop.run_until_complete(session.position())
    except Exception as error:  # as the driver does
        word = refusal(error)
        assert word.isprintable() and len(word) <= 60
        return word
    assert all(math.isfinite(spaces.own(motor, value)) for motor, value in position.items())
    return position


def board(data):
    """Whatever the kernel and the firmware say, a reading is unknown or possible."""
    firmware = SimpleNamespace(communicate=lambda timeout: (data, b""))
    with (
        patch.object(gauges.subprocess, "Popen", lambda *_, **__: firmware),
        patch.object(gauges.HostGauges, "_devices", lambda *_: iter([Path("device")])),
        patch.object(Path, "read_text", lambda *_: data.decode(errors="replace")),
    ):
        vitals = gauges.HostGauges().vitals()
    assert -60 <= (vitals.temperature_c or 0) <= 150 and 0 <= (vitals.battery or 0) <= 1
    assert 0 <= (vitals.clock_mhz or 0) < 10_000
    return vitals


def address(data):
    """Any address is taken or refused in one line, and its password is in neither its name nor the refusal."""
    text = data.decode(errors="surrogateescape")
    if any(word in unquote(text) for word in ("{env", "{file", "ca=", PASSWORD[:4])):  # these would read the host's
        return

    def head(unit, url):
        Gearing(options(unit, (at := parse(url)).query, at.name), HEAD)
        return at.name

    def radio(model, url):
        return options_for(model, url, settings_for(url, Radio()))

    readers = {
        "visca+udp": partial(head, ViscaUnit),
        "pelco": partial(head, PelcoUnit),
        "onvif": partial(head, OnvifUnit),
        "rylr": partial(radio, TextOptions),
        "e22": partial(radio, EbyteOptions),
        "mqtt": lambda url: Broker(url).address.name,
        "rtsp": lambda url: read_source(url, None).name,
    }
    scheme, read = list(readers.items())[len(data) % len(readers)]
    for rest in (text, f"/dev/port?{text}", f"admin:{PASSWORD}@host{text}", f"admin:{text}{PASSWORD}@host"):
        try:
            shown = str(read(f"{scheme}://{rest}"))
        except InputError as error:
            shown = str(error)
        assert PASSWORD not in shown and shown.isprintable()


def command(payload):
    """A message on a command topic is ignored, or is an order that could be given in a site file."""
    order = Topics("site", {"gate": ()}).order("site/nodes/gate/command", payload)
    if order:
        assert order.mode.encode() in payload.lower() and order.nodes == ("gate",)
        assert (order.mode == "snooze") == (0 < order.for_s <= 366 * 86400)
    return order


def packet(data):
    """Noise moves no gateway, and what a key holder could seal makes no decoder fail."""
    gateway = GatewayActor([BOOK], b"entropy")
    gateway.handle(0, Boot({}))
    assert not gateway.handle(1, Received(data, -90))
    bodies.unpack_report(BOOK, data[:12], 1000.0)
    bodies.unpack_hello(data[:4])
    bodies.unpack_ack(data[:14])


TARGETS = {kind: partial(line, kind) for kind in (*HEADS, *RADIOS)} | {
    target.__name__: target for target in (onvif, board, address, command, packet)
}

if __name__ == "__main__":
    atheris.Setup([sys.argv[0], *sys.argv[2:]], TARGETS[sys.argv[1]])
    atheris.Fuzz()
