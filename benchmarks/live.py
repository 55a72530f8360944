"""The deployed processes under faults, and their memory: `python -m benchmarks.live faults|disks|memory|peaks`."""

import os
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.chain import PASSWORD, Chain, lacking, serial

# What is typed at the emulator, who must report it and in which words, and whether alerts are raised meanwhile.
FAULTS = [
    ("freeze camera", "node", "Camera: .* gives no picture", False),
    ("unplug camera", "node", "Camera: .* gives no picture", False),
    ("silence head", "node", "Head: .* does not answer", True),
    ("unplug head", "node", "Head: ", True),
    ("garble head", None, "", True),
    ("unplug radio", "node", "Radio: ", True),
    ("silence radio", "node", "Radio: ", True),
    ("garble radio", None, "", True),
    ("unplug gateway", "gateway", "Radio: ", True),
    ("garble gateway", None, "", True),
]


def _recovers(chain, name, report):
    mended_s = time.monotonic()
    chain.next_alert()
    chain.settles()
    print(f"{name}: {report}; all delivered, a new alert too, {time.monotonic() - mended_s:.0f} s after", flush=True)


def _account(chain):
    chain.settles()
    raised, notified = chain.raised(), Counter(chain.notified_ids())
    records = chain.stored()
    alerts = Counter(serial(record["id"]) for record in records if record["alert"])
    print(
        f"{len(raised)} alerts stored by the node: {len(set(raised) - set(alerts))} lost, "
        f"{sum(count - 1 for count in alerts.values())} stored twice; repeats under the same id: "
        f"{len(chain.published) - len({alert['id'] for alert in chain.published})} at the subscriber, "
        f"{sum(count - 1 for count in notified.values())} at the webhook; "
        f"troubles: {[(r['trouble']['kind'], r['trouble']['over']) for r in records if r['trouble']]}; "
        f"passwords in the output: {chain.output().count(PASSWORD)}; tracebacks: {chain.output().count('Traceback')}"
    )


def faults(stack, folder):
    chain = Chain(stack, folder)
    chain.emulator.type("start")
    for fault, who, words, goes_on in FAULTS:
        since, began_s = len(getattr(chain, who or "node").lines), time.monotonic()
        chain.emulator.type(fault)
        report = "nothing to report"
        if who:
            line = getattr(chain, who).says(words, since).string[20:]
            report = f'"{line}" after {time.monotonic() - began_s:.0f} s'
        if goes_on:
            chain.next_alert()
        if not who:
            chain.settles()
        chain.emulator.type("mend")
        _recovers(chain, fault, report)
    since = len(chain.gateway.lines)
    chain.broker.stop()
    chain.next_alert()
    report = chain.gateway.says("Outlet: mqtt", since).string[20:]
    chain.start_broker()
    _recovers(chain, "broker restart", f'"{report}"')
    for delay_s in (0.0, 0.08, 0.3):  # before, during and after the exchange
        for name in ("node", "gateway"):
            chain.next_alert()
            time.sleep(delay_s)
            getattr(chain, name).stop(kill=True)
            getattr(chain, name).start()
            _recovers(chain, f"kill -9 of the {name}, {delay_s} s after an alert", "restarted")
    _account(chain)


def disks(stack, folder):
    chain = Chain(stack, folder, small_disks=True)
    chain.emulator.type("start")
    for name, place in (("node", "nodes/gate"), ("gateway", "gateway")):
        process = getattr(chain, name)
        filler = Path(f"/proc/{process.child.pid}/root{folder}/bench/{place}/state/filler")
        with suppress(OSError), filler.open("wb", buffering=0) as file:
            while file.write(bytes(4096)):
                pass
        assert os.statvfs(filler).f_bavail == 0
        report = process.says("Store: .* is full").string[20:]
        chain.next_alert()
        chain.settles()
        filler.unlink()
        process.says("Store: works again")
        _recovers(chain, f"full disk at the {name}", f'"{report}", and alerts went on')
    _account(chain)


def _upset(chain):
    """Every connection is lost, and has to be made anew."""
    for device in ("camera", "head", "radio", "gateway"):
        chain.emulator.type(f"unplug {device}")
    chain.broker.stop()
    time.sleep(5)
    chain.emulator.type("mend")
    chain.start_broker()


def memory(stack, folder, minutes=120, head="visca+udp", manner="steady"):
    """With the default picture size, frame rate and patrol. A walker enters the zone every 14 s.

    The manner "upset" breaks every connection once a minute, "hurried" has five times the frames and the questions to
    the head, and "cramped" has so little room for its recording that it keeps starting new files. The trend is of the
    processes' own pages, without those of libraries, which the system drops and reads again as it likes.
    """
    pace, flags = {"steady": (1, []), "upset": (1, []), "hurried": (5, []), "cramped": (1, ["--record-mb", 3])}[manner]
    fps, query = 8 * pace, f"?poll={0.1 / pace}"
    changes = [f"camera={{width=640,height=360,fps={fps}}}", f"detector.max_fps={fps}", 'patrol={kind="adaptive"}']
    changes = [f"nodes.gate.{each}" for each in changes]
    chain = Chain(stack, folder, changes, emulate=["--head", head], node=flags, query=query)
    chain.emulator.type("start")
    started_s, rows, peaks_mb = time.monotonic(), [], []

    def read(key):
        return *chain.node.memory_mb(key, key), chain.gateway.memory_mb(key, key)[0]

    for minute in range(1, int(minutes) + 1):
        if manner == "upset":
            _upset(chain)
        time.sleep(max(started_s + 60 * minute - time.monotonic(), 0))
        rows.append((minute, *read("RssAnon")))
        peaks_mb.append(read("VmHWM"))
        print("minute {}: node {:.1f} MB, its capture process {:.1f}, gateway {:.1f}".format(*rows[-1]), flush=True)
    times, *columns = np.array(rows[len(rows) // 2 :]).T
    print("MB an hour over the second half:", *(f"{np.polyfit(times, mb, 1)[0] * 60:+.2f}" for mb in columns))
    print("The recording's newest file:", max(folder.glob("bench/nodes/gate/state/recording/*")).name)
    print("Peaks with the libraries, in MB:", *(f"{mb:.0f}" for mb in np.max(peaks_mb, axis=0)))
    _account(chain)


def peaks(_, folder, seconds=45):
    """The two processes' peaks are summed, so the 9 MB of libraries that they share count twice."""
    small, large = (f"nodes.gate.camera={{width={w},height={w * 9 // 16},fps=8}}" for w in (640, 1920))
    sizes = {"360p": (small, small), "1080p, scaled to 360p": (large, small), "1080p": (large, large)}
    for head, (name, (sent, analysed)) in product(("visca+udp", "onvif"), sizes.items()):
        with ExitStack() as stack:
            place, changes = Path(tempfile.mkdtemp(dir=folder)), [sent, "nodes.gate.detector.max_fps=8"]
            chain = Chain(stack, place, changes, emulate=["--head", head], provision=["--set", analysed])
            chain.emulator.type("start")
            time.sleep(float(seconds))
            chain.node.says(r"Alert \d+ stored")
            node, capture = chain.node.memory_mb("VmHWM", "VmHWM")
        print(f"{head}, {name}: {node + capture:.0f} MB, of which the capture process {capture:.0f}", flush=True)


if __name__ == "__main__":
    if lacking():
        sys.exit(lacking())
    with tempfile.TemporaryDirectory() as place, ExitStack() as started:
        trials = {trial.__name__: trial for trial in (faults, disks, memory, peaks)}
        trials[sys.argv[1]](started, Path(place), *sys.argv[2:])
