"""The process that does the runs. It reads orders from its input, and ends the moment that closes."""

import gc
import os
import pickle
import sys
import threading
import traceback
from contextlib import suppress
from itertools import count
from pathlib import Path
from queue import SimpleQueue

from actors.errors import InputError
from twin.output.folder import to_json
from twin.scenario.scenario import Scenario
from twin.secrecy import without_secrets_of
from twin.simulation import Simulation
from twin.sweeps.crew import Answer
from twin.sweeps.designs import NESTED
from twin.sweeps.parcel import Parcel


def answer(parcel: Parcel, seed: int) -> Answer:
    try:
        os.chdir(parcel.folder)
        summary = Simulation(Scenario.model_validate(parcel.tree | {"seed": seed})).run().summary()
        if path := parcel.changed_file():
            return Answer(error=f"{path} was changed meanwhile: run this again, and let no plug-in write to it")
        return Answer(to_json(summary))
    except InputError as error:
        return Answer(error=without_secrets_of(parcel.tree, str(error)))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        frame = next((frame for frame in reversed(frames) if frame.filename in parcel.files), frames[-1])
        said = " ".join(without_secrets_of(parcel.tree, f"{type(error).__name__}: {error}").split())[:300]
        return Answer(error=f"{said} ({Path(frame.filename).name}, line {frame.lineno})")


def _listen(orders: SimpleQueue[tuple[Parcel, int]], source: int) -> None:
    """Whatever ends the sweep closes the pipe, so no worker outlives it."""
    with suppress(EOFError, pickle.UnpicklingError), os.fdopen(source, "rb") as pipe:
        while True:
            orders.put(pickle.load(pipe))
    os._exit(0)


def main() -> None:
    NESTED.set(True)
    orders: SimpleQueue[tuple[Parcel, int]] = SimpleQueue()
    threading.Thread(target=_listen, args=(orders, os.dup(0)), daemon=True).start()
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a plug-in prints or reads stays out of the pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for earlier in count():
        pickle.dump(answer(*orders.get()), answers)
        sys.stdout.flush()
        answers.flush()
        gc.collect()  # A run's parts refer to each other.
        if not earlier:
            gc.freeze()  # What is left is libraries, and searching them again would take 0.1 s a run.
