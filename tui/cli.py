"""The `ptz-twin` command. Each command imports what it needs when it runs, so that --help is quick."""

import io
import itertools
import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from actors.errors import InputError

app = typer.Typer(
    help="A digital twin of a PTZ camera, a Raspberry Pi and a LoRa link: will it alert you in time?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Changes = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change one setting. May be repeated.")]
Json = Annotated[bool, Option("--json", help="Print the summary as one JSON object.")]
Video = Annotated[bool, Option("--video", help="Also write an annotated mp4.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace earlier results.")]
Duration = Annotated[str | None, Option(metavar="TIME", help="How long, such as 90s or 10min.")]


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("ptz-twin"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def run(
    scenario: Annotated[str, Argument(help="A built-in name, a .toml file or a .py script.")] = "courtyard",
    seed: Annotated[int | None, Option(min=0, help="One seed gives one result.")] = None,
    duration: Duration = None,
    changes: Changes = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Save summary.json and alerts.jsonl here.")] = None,
    as_json: Json = False,
    video: Video = False,
    overwrite: Overwrite = False,
) -> None:
    """Simulate a scenario, and say what was caught, missed and spent."""
    import twin
    from tui import display
    from twin.scenario.loading import read_changes

    with display.progress_bar("Simulating") as progress:
        loaded = twin.load(scenario, read_changes(changes or []))
        if video and out is None:
            out = next(path for n in itertools.count(1) if not (path := Path("runs", f"{n:03}")).exists())
        result = twin.run(
            loaded, seed=seed, duration=duration, out=out, video=video, overwrite=overwrite, progress=progress
        )
    if as_json:
        display.show_json(result.summary())
    else:
        display.show_run(result, out)


@app.command()
def watch(
    source: Annotated[str, Argument(help="A video, a folder of images, a webcam's number, a URL or a trajectory CSV.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where the detections, tracks, scores and alerts go.")],
    site: Annotated[str | None, Option(metavar="FILE", help="A site file with the camera's mount and zones.")] = None,
    node: Annotated[str | None, Option(metavar="NAME", help="Which of the site's nodes.")] = None,
    fps: Annotated[float | None, Option(metavar="N", help="Analyse about N frames a second.")] = None,
    detector: Annotated[str | None, Option(metavar="FILE", help="Another detector: an ONNX file or hub name.")] = None,
    detections: Annotated[Path | None, Option(metavar="FILE", help="Take boxes from a MOTChallenge file.")] = None,
    usual: Annotated[Path | None, Option(metavar="FILE", help="A view learned by `learn`.")] = None,
    start_time: Annotated[str | None, Option(metavar="WHEN", help="When a recording began, for armed hours.")] = None,
    duration: Duration = None,
    changes: Changes = None,
    as_json: Json = False,
    video: Video = False,
    overwrite: Overwrite = False,
) -> None:
    """Run the node's actors on real footage, a live camera or recorded paths."""
    import twin
    from tui import display
    from twin.scenario.loading import read_changes

    with display.progress_bar("Watching") as progress:
        watched = twin.watch(
            source,
            out,
            site=site,
            node=node,
            fps=fps,
            detector=detector,
            detections=detections,
            usual=usual,
            changes=read_changes(changes or []),
            start_time=start_time,
            duration=duration,
            video=video,
            overwrite=overwrite,
            progress=progress,
            observer=None if as_json else display.show_alert,
        )
    if as_json:
        display.show_json(watched.summary())
    else:
        display.show_watched(watched, out)


@app.command()
def learn(
    videos: Annotated[list[str], Argument(help="Ordinary footage of one view. VIDEO@FIRST-LAST takes those frames.")],
    out: Annotated[Path, Option(metavar="FILE", help="Where the learned view goes.")],
    changes: Changes = None,
    overwrite: Overwrite = False,
) -> None:
    """Learn what is usual in a fixed view, for `watch --usual` or a node's `usual`."""
    import twin
    from tui import display
    from twin.scenario.loading import read_changes

    with display.progress_bar("Learning") as progress:
        frames = twin.learn(videos, out, changes=read_changes(changes or []), overwrite=overwrite, progress=progress)
    print(f"Learned from {frames} frames. Use it with: ptz-twin watch VIDEO --usual {out} --out DIR")


studies = typer.Typer(help="Set the twin's figures beside those of a paper.", no_args_is_help=True)
app.add_typer(studies, name="study")


@studies.command()
def trajectory_paper(
    folder: Annotated[Path, Argument(envvar="PTZ_TWIN_DATA", help="The folder that holds ucsd_ped1 and umn.")],
    detector: Annotated[Path | None, Option(metavar="FILE", help="SSD MobileNet v1, as ONNX.")] = None,
    encoder: Annotated[Path | None, Option(metavar="FILE", help="The 128 x 64 appearance network.")] = None,
    as_json: Json = False,
) -> None:
    """Parate et al.'s Eq. 5 and Tables II to IV. It takes about a quarter of an hour."""
    from dataclasses import asdict

    from scenarios.studies.trajectory_paper import study
    from tui import display

    with display.progress_bar("Studying") as progress:
        tables = study(folder, detector, encoder, progress)
    if as_json:
        display.show_json({"tables": [asdict(table) for table in tables]})
    else:
        display.show_study(tables)


@app.command()
def init(
    path: Annotated[Path, Argument(help="The file to write.")] = Path("site.toml"), overwrite: Overwrite = False
) -> None:
    """Write a commented site file to start from."""
    from scenarios.template import write_site_file

    print(f"Wrote {(written := write_site_file(path, overwrite=overwrite))}. Edit it, then: ptz-twin run {written}")


def main() -> None:
    # Read when the libraries load. Small arrays are faster on one thread, and a bad file gets our message alone.
    for name, value in (
        ("OPENBLAS_NUM_THREADS", "1"),
        ("OPENCV_FOR_THREADS_NUM", "1"),
        ("OPENCV_FFMPEG_LOGLEVEL", "-8"),
        ("OPENCV_LOG_LEVEL", "SILENT"),
    ):
        os.environ.setdefault(name, value)
    for ending in {"SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():  # these tidy up as Ctrl-C does
        if signal.getsignal(signal.Signals[ending]) != signal.SIG_IGN:
            signal.signal(signal.Signals[ending], signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="ptz-twin")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
