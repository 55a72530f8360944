"""Runs a scenario on simulated devices, and saves what came of it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path

from actors.errors import InputError
from twin.output.folder import staged
from twin.output.run_folder import RUN_FILES, save_run
from twin.output.video import Video
from twin.output.wishes import is_recorded
from twin.recording.header import FILE
from twin.recording.recorder import LIMIT_MB
from twin.runtime.station import Progress
from twin.scenario.asked import asked_for
from twin.scenario.scenario import Scenario
from twin.scoring.result import Result
from twin.simulation import Simulation


def run(
    scenario: Scenario | str | Path = "courtyard",
    *,
    seed: int | None = None,
    duration: float | str | None = None,
    out: str | Path | None = None,
    video: bool = False,
    record: bool | None = None,
    pictures: bool = False,
    record_mb: float = LIMIT_MB,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Result:
    """Simulate a scenario, a built-in name or a file. With `out`, save the summary, alerts, series and any video.

    It is recorded there too, unless `record` is false or the run is fast. Real devices that it names are simulated:
    `run_live` is what opens them.
    """
    scenario = asked_for(scenario, seed, duration)
    with saved_simulation(
        scenario, out, video=video, record=record, pictures=pictures, record_mb=record_mb, overwrite=overwrite
    ) as (simulation, result):
        simulation.finish(progress)
    return result()


@contextmanager
def saved_simulation(
    scenario: Scenario,
    out: str | Path | None,
    *,
    video: bool = False,
    record: bool | None,
    pictures: bool,
    record_mb: float,
    overwrite: bool,
) -> Iterator[tuple[Simulation, Callable[[], Result]]]:
    """A run to advance, and what gives its result afterwards. As the block ends, the run so far is saved in `out`."""
    if video and scenario.fast:
        raise InputError("fast mode draws no pictures, so it has no video: leave out --video, or set fast = false")
    record = is_recorded(out, video, pictures, record, usually=not scenario.fast)
    if out is None:
        simulation = Simulation(scenario)
        yield simulation, simulation.result
        return
    count = len(scenario.nodes) * video
    films = ["video.mp4"] if count == 1 else [f"video-{number}.mp4" for number in range(1, count + 1)]
    inputs = filter(None, [scenario.site.panorama])
    with staged(Path(out), [*RUN_FILES, FILE, *films], overwrite=overwrite, inputs=inputs, whole=True) as folder:
        simulation = Simulation(scenario)
        result = cache(simulation.result)
        with ExitStack() as files:
            for film, node in zip(films, scenario.nodes, strict=False):
                camera = simulation.rigs[node.name].camera
                recorder = Video(folder / film, node.name, camera, scenario.zones, node.detector.max_fps)
                simulation.observers.append(files.enter_context(closing(recorder)))
            if record:
                recording = simulation.record(folder / FILE, pictures=pictures, limit_mb=record_mb)
                files.callback(lambda: recording.close(simulation.now_s))
            yield simulation, result
        save_run(folder, result(), simulation.album)
