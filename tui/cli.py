"""The `ptz-twin` command."""

import atexit
import errno
import gc
import io
import os
import signal
import sys
from typing import Annotated

import typer
from typer import Option

from actors.errors import InputError
from tui.commands import (
    airtime,
    board,
    calibrate,
    coverage,
    doctor,
    emulate,
    fit,
    gateway,
    init,
    learn,
    node,
    plan,
    provision,
    replay,
    report,
    run,
    study,
    sweep,
    tui,
    watch,
)

app = typer.Typer(
    help="A digital twin of a PTZ camera, a Raspberry Pi and a LoRa link: will it alert you in time?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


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


for command in (
    init.init,
    run.run,
    tui.tui,
    report.report,
    watch.watch,
    learn.learn,
    coverage.coverage,
    sweep.sweep,
    plan.plan,
    board.board,
    airtime.airtime,
    fit.fit,
    emulate.emulate,
    provision.provision,
    node.node,
    gateway.gateway,
    doctor.doctor,
    calibrate.calibrate,
    replay.replay,
):
    app.command()(command)
app.add_typer(study.studies, name="study")


def _obey() -> None:
    """A path that is too long, or in a folder that the user may not enter, can fail wherever it is first looked at."""
    try:
        app(prog_name="ptz-twin")
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.ENAMETOOLONG) or error.filename is None:
            raise
        from actors.settings import quoted

        problem = f"{quoted(error.filename)} cannot be used ({error.strerror})"
        raise InputError(f"{problem}: check the path, and who owns it") from None


def main() -> None:
    gc.set_threshold(50_000)  # at the usual 700, collections add a sixth to the time that imports take
    atexit.register(gc.freeze)  # or Python searches every library for garbage as it ends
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
        _obey()
    except InputError as error:
        from twin.wording import harmless

        print(f"Error: {harmless(str(error))}", file=sys.stderr)
        sys.exit(2)
