"""With real processes, and a real Dask cluster on the loopback address."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psutil
from distributed import LocalCluster

from twin import sweep

MOOD = "nodes.gate.patrol.options.mood"
ALONE = """
import gc, weakref

class Alone:
    def steer(self, now_s, news):
        gc.disable()
        (alive := vars(gc).setdefault("alive", weakref.WeakSet())).add(self)
        assert len(alive) == 1
"""


def until(condition):
    deadline_s = time.monotonic() + 240
    while not (found := condition()):
        assert time.monotonic() < deadline_s
        time.sleep(0.05)
    return found


def hung(folder, ended):
    """The process of a run that hangs, and its parent."""
    until(lambda: (folder / "pids").exists() or ended())
    assert not ended()
    return map(int, until(lambda: (folder / "pids").read_text().split()))


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_run_that_kills_its_process_fails_alone(site):
    fatal, calm = sweep(site, {MOOD: ["fatal", "calm"]}, seeds=1, jobs=1).designs
    assert "status 7" in fatal.runs[0].error and fatal.figures is None
    assert calm.figures.caught == 1


def test_a_worker_frees_each_run_before_the_next(site):
    Path("alone.py").write_text(ALONE)
    [design] = sweep(site, {"nodes.gate.patrol": [{"kind": "alone.py:Alone"}]}, seeds=3, jobs=1).designs
    assert not design.failed


def test_a_script_with_no_main_guard_resumes_after_kill_9_and_leaves_no_worker(site, tmp_path, request):
    asked = {"vary": {MOOD: ["calm", str(tmp_path)]}, "seeds": 1, "jobs": 1, "out": "out", "plots": False}
    Path("script.py").write_text(f"import twin\ntwin.sweep('site.toml', **{asked})\n")
    script = subprocess.Popen([sys.executable, "script.py"])
    request.addfinalizer(script.kill)
    worker, _ = hung(tmp_path, script.poll)
    until(lambda: list(Path("out/runs").glob("*-0.json")))
    script.kill()
    script.wait()
    until(lambda: is_gone(worker))
    Path("go").touch()
    done = request.getfixturevalue("in_process")
    assert [design.figures.caught for design in sweep(site, **asked).designs] == [1, 1]
    assert done == [0]


def test_a_dask_cluster_gives_the_same_table_with_one_of_its_workers_killed_and_the_files_gone(site, tmp_path, request):
    asked = {"vary": {MOOD: ["calm", str(tmp_path)]}, "seeds": 2, "plots": False}
    private = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    plugin = Path("plugin.py").read_text()
    with ThreadPoolExecutor() as thread, LocalCluster(n_workers=0, **private) as cluster, ExitStack() as ending:
        options = "--no-nanny --no-dashboard --nthreads 1 --host 127.0.0.1 --dashboard-address 127.0.0.1:0"
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, *options.split()]
        workers = {each.pid: each for each in (ending.enter_context(subprocess.Popen(command)) for _ in range(2))}
        for worker in workers.values():
            ending.callback(worker.kill)
        until(lambda: len(cluster.scheduler.workers) == 2)
        there = thread.submit(sweep, site, out="there", scheduler=cluster.scheduler_address, **asked)
        _, busy = hung(tmp_path, lambda: there.done() and there.result())
        Path("plugin.py").unlink()  # The other worker can only get it through the scheduler.
        workers[busy].kill()
        workers[busy].wait()
        Path("go").touch()
        assert not any(design.failed for design in there.result(240).designs)
        assert len(cluster.scheduler.workers) == 1
    Path("plugin.py").write_text(plugin)
    request.getfixturevalue("in_process")
    assert sweep(site, out="here", jobs=1, **asked) == there.result()
    assert Path("here/sweep.csv").read_bytes() == Path("there/sweep.csv").read_bytes()
