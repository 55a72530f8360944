"""`ptz-twin gateway`."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tui.commands.device_options import MqttUrl, NotifyUrls, RadioUrl, Record, RecordMb


def gateway(
    folder: Annotated[Path, Argument(help="The gateway's folder, as written by `provision`.")],
    radio: RadioUrl = None,
    mqtt: MqttUrl = None,
    notify: NotifyUrls = None,
    record: Record = True,
    record_mb: RecordMb = 1000,
    stored: Annotated[bool, Option("--list", help="Only print what it has stored. It may be running.")] = False,
    as_json: Annotated[bool, Option("--json", help="List as one JSON object a line.")] = False,
) -> None:
    """Receive, acknowledge, store and pass on the nodes' alerts, until it is stopped."""
    from twin.field.fitting import with_gateway
    from twin.field.folder import load_gateway
    from twin.field.gateway import run_gateway
    from twin.field.system import log, log_to_stderr

    if stored or as_json:
        return _list(folder, as_json)
    log_to_stderr()
    loaded = load_gateway(folder)
    loaded = replace(loaded, scenario=with_gateway(loaded.scenario, radio, mqtt, notify))
    with suppress(KeyboardInterrupt):
        run_gateway(loaded, record_mb if record else None)
    log.info("Stopped")


def _list(folder: Path, as_json: bool) -> None:
    from hardware.logbook import line, read_log
    from twin.field.folder import read_settings, store_path
    from twin.wording import harmless

    read_settings(folder, "gateway")
    record = None
    for record in read_log(store_path(folder)):
        print(record.model_dump_json() if as_json else harmless(line(record)))
    if record is None and not as_json:
        print("The gateway has stored nothing yet.")
