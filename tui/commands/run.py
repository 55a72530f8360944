"""`ptz-twin run`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from tui.commands.device_options import (
    BoardName,
    CameraUrl,
    HeadUrl,
    Keys,
    NodeName,
    Pictures,
    RadioUrl,
    RecordMb,
    Simulated,
)
from tui.commands.options import Changes, Duration, Json, Overwrite, Seed, Video


def run(
    scenario: Annotated[str, Argument(help="A built-in name, a .toml file or a .py script.")] = "courtyard",
    seed: Seed = None,
    duration: Duration = None,
    changes: Changes = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Save the results here, for `report`.")] = None,
    as_json: Json = False,
    video: Video = False,
    record: Annotated[
        bool | None, Option(help="Keep a recording for `replay`. Usual with --out, but for fast mode.")
    ] = None,
    pictures: Pictures = False,
    record_mb: RecordMb = 1000,
    overwrite: Overwrite = False,
    camera: CameraUrl = None,
    head: HeadUrl = None,
    radio: RadioUrl = None,
    board: BoardName = None,
    node: NodeName = None,
    keys: Keys = None,
    simulated: Simulated = False,
) -> None:
    """Simulate a scenario, and say what was caught, missed and spent. Any device may be a real one."""
    import twin
    from tui import display, run_display
    from twin.field.fitting import as_flagged
    from twin.output.numbering import unused_folder
    from twin.scenario.asked import asked_for
    from twin.scenario.limits import require_renderable
    from twin.scenario.loading import read_changes

    with redirect_stdout(sys.stderr):  # what a user's script prints
        loaded = asked_for(scenario, seed, duration, read_changes(changes or []))
    flags = {"camera": camera, "head": head, "radio": radio, "board": board}
    loaded, is_live = as_flagged(loaded, node, flags, simulated)
    if (video or record or pictures) and out is None:
        out = unused_folder()
    given: dict[str, Any] = {"out": out, "video": video, "overwrite": overwrite}
    given |= {"record": record, "pictures": pictures, "record_mb": record_mb}
    if is_live:
        from twin.live.trial import run_live

        news = [display.show_alert, display.show_device]
        with display.progress_bar("Running") as progress:
            live = run_live(loaded, node, keys=keys, progress=progress, observers=news, **given)
        display.show_json(live.summary()) if as_json else run_display.show_live(live, out)
        raise Exit(int(not live.frames and "camera" in live.devices))
    require_renderable(loaded.site, loaded.nodes, fast=loaded.fast)  # before the simulator is imported
    with display.progress_bar("Simulating") as progress:
        result = twin.run(loaded, progress=progress, **given)
    return display.show_json(result.summary()) if as_json else run_display.show_run(result, out)
