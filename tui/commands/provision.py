"""`ptz-twin provision`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tui.commands.device_options import CameraUrl, HeadUrl, MqttUrl, NodeName, NotifyUrls, RadioUrl
from tui.commands.options import Changes


def provision(
    site: Annotated[str, Argument(help="A site file, a script or a built-in name.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where the folders go.")] = Path("deploy"),
    node: NodeName = None,
    camera: CameraUrl = None,
    head: HeadUrl = None,
    radio: RadioUrl = None,
    gateway_radio: Annotated[str | None, Option(metavar="URL", help="The gateway's LoRa module.")] = None,
    mqtt: MqttUrl = None,
    notify: NotifyUrls = None,
    changes: Changes = None,
    prefix: Annotated[str, Option(metavar="DIR", help="Where it will all be installed.")] = "/opt/ptz-twin",
    user: Annotated[str, Option(metavar="NAME", help="The account that the services run as.")] = "ptz-twin",
) -> None:
    """Write keys, settings and systemd units: a folder for each node, and one for the gateway."""
    from twin.field import provision as provisioning
    from twin.field.fitting import with_devices, with_gateway
    from twin.scenario.loading import load, read_changes
    from twin.wording import harmless

    scenario = load(site, read_changes(changes or []))
    scenario = with_devices(scenario, node, {"camera": camera, "head": head, "radio": radio})
    done = provisioning.provision(with_gateway(scenario, gateway_radio, mqtt, notify), out, prefix=prefix, user=user)
    for folder, state in done.folders.items():
        print(harmless(f"{state:10}{folder}"))
    print("", *map(harmless, done.notes), sep="\n")
    print(f"Copy each folder to its machine, as {prefix}/node or {prefix}/gateway. They hold keys: keep them private.")
