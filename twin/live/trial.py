"""Runs a site with real devices in the loop."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache, partial
from pathlib import Path

from twin.field.system import log
from twin.live.bench import Bench
from twin.live.narrowing import alone, narrowed
from twin.live.result import LiveResult
from twin.output.folder import staged
from twin.output.run_folder import RUN_FILES, save_run
from twin.output.video import Video
from twin.output.wishes import is_recorded
from twin.recording.header import FILE
from twin.recording.recorder import LIMIT_MB, Recorder
from twin.runtime.station import Observer, Progress
from twin.scenario.asked import asked_for
from twin.scenario.scenario import Scenario

_STEP_S = 0.5
_NO_KEYS = "No gateway knows this run's radio key: run `ptz-twin provision`, and give its folder with --keys."


def run_live(
    scenario: Scenario | str | Path,
    node: str | None = None,
    *,
    keys: str | Path | None = None,
    seed: int | None = None,
    duration: float | str | None = None,
    out: str | Path | None = None,
    video: bool = False,
    record: bool | None = None,
    pictures: bool = False,
    record_mb: float = LIMIT_MB,
    overwrite: bool = False,
    progress: Progress | None = None,
    observers: Sequence[Observer] = (),
) -> LiveResult:
    """Run one node on the wall clock, with the real devices that its settings name. Ctrl-C ends it early.

    A gateway answers a real radio only with `keys`, the folder that `provision` wrote.
    """
    scenario = asked_for(scenario, seed, duration)
    with saved_bench(
        scenario,
        node,
        keys,
        out,
        video=video,
        record=record,
        pictures=pictures,
        record_mb=record_mb,
        overwrite=overwrite,
    ) as (bench, result):
        bench.observers += observers
        bench.start()
        with suppress(KeyboardInterrupt):
            while not bench.finished:
                if progress:
                    progress(bench.now_s, bench.duration_s)
                bench.advance(_STEP_S)
    return result()


@contextmanager
def saved_bench(
    scenario: Scenario,
    node: str | None,
    keys: str | Path | None,
    out: str | Path | None,
    *,
    video: bool = False,
    record: bool | None,
    pictures: bool,
    record_mb: float,
    overwrite: bool,
) -> Iterator[tuple[Bench, Callable[[], LiveResult]]]:
    """A run to start and advance, and what gives its result afterwards.

    As the block ends, the devices are closed, and then the run so far is saved in `out`.
    """
    scenario, settings, notes = narrowed(scenario, node)
    if settings.devices.radio and keys is None:
        log.warning(_NO_KEYS)
        notes.append(_NO_KEYS)
    if not settings.devices.camera:  # with a real one, no world code is loaded
        from twin.world.people.incidents import with_incidents

        scenario = with_incidents(scenario)
    record = is_recorded(out, video, pictures, record, usually=True)
    with ExitStack() as results:
        names = [*RUN_FILES, FILE, *["video.mp4"] * video]
        camera = settings.devices.camera
        inputs = filter(None, [camera.file if camera else scenario.site.panorama])
        stage = None if out is None else staged(Path(out), names, overwrite=overwrite, inputs=inputs, whole=True)
        folder = results.enter_context(stage) if stage else None
        with ExitStack() as devices:
            recorder = None
            if out and folder and record:
                built_from = scenario if settings.devices.radio else alone(scenario, settings)
                recorder = Recorder(folder / FILE, built_from, "live", node=settings.name, limit_mb=record_mb)
                results.push(partial(_keep, folder / FILE, Path(out, FILE)))
                results.callback(recorder.close)
            bench = Bench(scenario, settings, None if keys is None else Path(keys), devices, recorder)
            if recorder and pictures:
                recorder.cameras[settings.name] = bench.camera
            if folder and video:
                film = Video(
                    folder / "video.mp4", settings.name, bench.camera, scenario.zones, settings.detector.max_fps
                )
                bench.observers.append(results.enter_context(closing(film)))
            result = cache(partial(bench.result, notes))
            yield bench, result
        if folder:
            save_run(folder, result(), bench.judge.referee.album if bench.judge else None)


def _keep(recording: Path, place: Path, failure: type[BaseException] | None, *_: object) -> None:
    """After an error, which it may explain. A run that never began has none."""
    if failure and recording.exists():
        recording.replace(place)
