"""`ptz-twin emulate`."""

import json
import shlex
import signal
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from typing import Annotated

from typer import Argument, Option

from actors.errors import InputError
from tui.commands.device_options import NodeName
from tui.commands.options import Changes


def emulate(
    site: Annotated[str, Argument(help="A built-in name, a .toml file or a .py script.")] = "courtyard",
    node: NodeName = None,
    camera: Annotated[str, Option(metavar="URL", help="Where to serve RTSP, or simulated to leave it out.")] = "rtsp",
    head: Annotated[
        str | None, Option(metavar="URL", help="visca, visca+udp, visca+tcp, visca+sony, pelco, onvif or simulated.")
    ] = None,
    radio: Annotated[str | None, Option(metavar="KIND", help="rylr, e32, e22, rn2483 or simulated.")] = None,
    changes: Changes = None,
    wait: Annotated[bool, Option("--wait", help="Hold the scene at its first moment until you type start.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the addresses and commands as one line of JSON.")] = False,
) -> None:
    """Serve the twin's camera, head and radios over the real protocols, on this computer only."""
    from hardware.emulation import Emulation
    from twin.devices.head import SimulatedHead
    from twin.field.fitting import node_named, with_devices, with_gateway
    from twin.runtime.clock import WallClock
    from twin.scenario.devices import SIMULATED
    from twin.scenario.loading import changed, load, read_changes
    from twin.streams import stream

    scenario = changed(load(site, read_changes(changes or [])), {"fast": False})
    own = node_named(scenario, node)
    # The site's own devices choose the protocols, but never the addresses.
    head = head or (own.devices.head.scheme if own.devices.head else "visca+udp")
    module = own.radio.module.removesuffix("896").removesuffix("998")
    radio = radio or (own.devices.radio.scheme if own.devices.radio else "rylr" if module[:2] == "sx" else module)
    if radio != SIMULATED:
        if (kind := radio.partition("://"))[2]:
            raise InputError(f"an emulated radio picks its own port: give only its kind, as in --radio {kind[0]}")
        scenario = with_gateway(with_devices(scenario, node, {"radio": f"{kind[0]}://"}), f"{kind[0]}://", None, None)
    own, clock = node_named(scenario, node), WallClock()
    simulated_head = SimulatedHead(clock, own.head, own.patrol.pose, stream(scenario.seed, own.name, "head"))
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        emulation = Emulation(clock, scenario, own, stack)
        if head == "none":
            emulation.urls["head"] = head
        elif head != SIMULATED:
            emulation.add_head(head, simulated_head)
        if radio != SIMULATED:
            emulation.add_radios()
        if camera != SIMULATED:
            from twin.live.scene import Film

            film = Film(clock, scenario, own, simulated_head)
            emulation.add_camera(camera if "://" in camera else f"{camera}://", film.picture)
            emulation.commands |= {"start": film.start, "hold": film.hold}
            clock.after(0, film.hold if wait else film.start)
        if not emulation.urls:
            raise InputError("there is nothing to emulate: leave out one of the flags that say simulated")
        chosen = [*(["--node", own.name] if node else []), *(w for change in changes or [] for w in ("--set", change))]
        commands = _commands([site, *chosen], own.name, emulation.urls)
        clock.after(0, _announce, emulation.urls, commands, list(emulation.commands), as_json)
        signal.signal(signal.SIGTTIN, signal.SIG_IGN)  # or reading would suspend it in a shell's background
        threading.Thread(target=_obey, args=(emulation.commands,), name="commands", daemon=True).start()
        clock.run()


def _commands(site: list[str], node: str, urls: Mapping[str, str]) -> dict[str, list[str]]:
    from pathlib import Path

    from twin.field.folder import node_folder

    flags = [word for kind in ("camera", "head", "radio") if kind in urls for word in (f"--{kind}", urls[kind])]
    commands = {"run": ["run", *site, *flags, "--board", "host"]}
    if "radio" in urls:
        # Without it, alerts would have no time on a computer that has no NTP, such as a container.
        gateway = ["--gateway-radio", urls["gateway"], "--set", "gateway.devices.trust_clock=true"]
        commands = {
            "provision": ["provision", *site, "--out", "bench", *flags, *gateway],
            "gateway": ["gateway", "bench/gateway"],
            "run": [*commands["run"], "--keys", "bench"],
        }
        if "camera" in urls and "head" in urls:
            commands["node"] = ["node", str(node_folder(Path("bench"), node))]
    return {name: ["ptz-twin", *words] for name, words in commands.items()}


def _announce(urls: dict[str, str], commands: dict[str, list[str]], typed: list[str], as_json: bool) -> None:
    from twin.wording import harmless

    if as_json:
        print(json.dumps({"format": 1, "urls": urls, "commands": commands, "typed": typed}), flush=True)
        return
    print(*(f"{name:9}{url}" for name, url in sorted(urls.items())), "\nIn other terminals:", sep="\n")
    for name, words in commands.items():
        print("or, in place of that run, the deployed node:\n" * (name == "node"), end="")
        print(f"  {harmless(shlex.join(words))}")
    print(f"\nHere you can type: {', '.join(typed)}")
    print("Ctrl-C stops.", flush=True)


def _obey(commands: Mapping[str, Callable[[], None]]) -> None:
    """Unbuffered, since a thread that holds the lock of `sys.stdin` would upset the exit."""
    with suppress(OSError), open(0, "rb", buffering=0, closefd=False) as typed:
        for command in filter(None, (" ".join(line.decode(errors="replace").lower().split()) for line in typed)):
            try:
                if command not in commands:
                    raise InputError(f"that is no command: type one of {', '.join(commands)}")
                commands[command]()
            except InputError as error:
                print(f"Error: {error}", file=sys.stderr)
            else:
                print(f"Done: {command}", file=sys.stderr)
