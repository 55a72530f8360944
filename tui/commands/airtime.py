"""`ptz-twin airtime`."""

from typing import Annotated

from typer import Option

from tui.commands.options import Json


def airtime(
    sf: Annotated[int, Option(help="The spreading factor.")] = 9,
    size: Annotated[int, Option("--bytes", help="The packet's length. An alert has 24.")] = 24,
    region: Annotated[str, Option(help="EU433, EU868, US915, IN865 or AS923.")] = "EU433",
    module: Annotated[str, Option(help="sx126x, sx127x, rylr896, rylr998, e32, e22 or rn2483.")] = "sx126x",
    bandwidth_khz: Annotated[int, Option(help="125, 250 or 500.")] = 125,
    coding_rate: Annotated[int, Option(help="5 to 8, for 4/5 to 4/8.")] = 5,
    frequency_hz: Annotated[int | None, Option(help="By default, the region's first channel.")] = None,
    as_json: Json = False,
) -> None:
    """Work out a LoRa packet's time on air, and how many the band allows."""
    import json
    from dataclasses import asdict

    from pydantic import ValidationError

    from actors.errors import InputError
    from twin.network.airtime import airtime_of
    from twin.scenario.mistakes import explain
    from twin.scenario.radio import Tuning

    given = {"region": region, "module": module, "sf": sf, "frequency_hz": frequency_hz}
    try:
        tuning = Tuning.model_validate(given | {"bandwidth_khz": bandwidth_khz, "coding_rate": coding_rate})
    except ValidationError as error:
        raise InputError(explain(error, Tuning)) from None
    found = airtime_of(tuning, size)
    if as_json:
        print(json.dumps(asdict(found)))
        return
    about = "about " if found.estimated else ""
    print(f"{size} bytes ({found.bytes_on_air} on air) at SF{sf} take {about}{found.airtime_ms:.1f} ms.")
    where = f"{tuning.region} at {found.frequency_hz / 1e6:.10g} MHz"
    if found.dwell_limit_ms and found.airtime_ms > found.dwell_limit_ms:
        print(f"{where} allows no packet over {found.dwell_limit_ms:g} ms: lower --sf.")
    elif found.duty_cycle < 1:
        print(f"{where} allows {found.duty_cycle * 100:g} % of each hour: {found.packets_per_hour} such packets.")
    else:
        print(f"{where} has no duty cycle: {found.packets_per_hour} such packets would fill an hour.")
    print(f"They are heard down to {found.sensitivity_dbm:g} dBm.")
