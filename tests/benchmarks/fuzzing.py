"""The long run of tests/fuzzing, under caps on each input's time and memory. For Linux.

    python -m tests.benchmarks.fuzzing WORK_FOLDER [--seconds 10] [--first 0] [--only NAME ...]
    python -m tests.benchmarks.fuzzing WORK_FOLDER --growth [--only NAME ...]

With EARMARK_TEST_DATA it also damages the public samples. The kernels check their bounds only under
NUMBA_BOUNDSCHECK=1, which needs a NUMBA_CACHE_DIR of its own. Inputs that show a fault stay in
WORK_FOLDER/faults.
"""

import argparse
import gc
import multiprocessing
import os
import resource
import shutil
import signal
import sys
import time
import traceback
from collections import Counter
from pathlib import Path

from earmark.recognizer import side_by_side
from tests.fuzzing.harness import PARSERS, Fuzzer
from tests.fuzzing.seeds import as_bytes
from tests.fuzzing.shapes import SHAPES

CAP_SECONDS = 3  # of the processor
STUCK_SECONDS = 120  # on the clock, for a wait that uses no processor
CAP_BYTES = 500_000_000
SIZES = (1, 4, 16)
MOST_GROWTH = 8  # for four times the input: linear is 4, and quadratic 16
NEGLIGIBLE_SECONDS, NEGLIGIBLE_BYTES = 0.1, 30_000_000


def capped(work):
    """What `work` sends, from a process that a crash or the caps may end, and how it ended."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def child():
        side_by_side._pool.cache_clear()  # its threads stayed with the parent
        used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + CAP_BYTES,) * 2)
        work(sender.send)

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    sender.close()
    messages = []
    try:
        while True:
            messages.append(receiver.recv())
    except EOFError:
        process.join()
    code = process.exitcode
    return messages, "" if not code else "over the time cap" if code == -signal.SIGPROF else f"exit {code}"


def guarded(step, path):
    """The step's result, and its fault or ""."""
    signal.setitimer(signal.ITIMER_PROF, CAP_SECONDS)  # ends the process, even inside a kernel
    signal.alarm(STUCK_SECONDS)
    try:
        return step(path), ""
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        last = [frames[-1], *(frame for frame in frames if "earmark" in Path(frame.filename).parts)][-1]
        return None, f"{type(error).__name__} at {Path(last.filename).name}:{last.lineno}\t{error!s:.90}"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.alarm(0)


def warmed(name, folder):
    shared = os.environ.get("EARMARK_TEST_DATA")
    fuzzer = Fuzzer(name, folder / "trial", shared and Path(shared))
    for seed in fuzzer.seeds:
        path = fuzzer.place(seed)
        assert fuzzer.read(path), f"The seed {path} was refused."
        if fuzzer.parser.exports is not None:
            fuzzer.round_trip(path)
    gc.freeze()  # or each child would copy and walk all that was imported
    return fuzzer


def fuzz(name, folder, seconds, first):
    fuzzer, counts, faults = warmed(name, folder), Counter(), {}

    def work(send):
        deep = 0.0  # imports get half of the time
        for number in range(first + counts["inputs"], sys.maxsize):
            if time.process_time() > left:
                return
            send(("inputs", number, time.process_time()))
            accepted, fault = guarded(fuzzer.read, path := fuzzer.place(fuzzer.files(number)))
            if accepted:
                send(("accepted", number, None))
            if accepted and fuzzer.parser.exports is not None and 2 * deep < (began := time.process_time()):
                send(("imported", number, None))
                _, fault = guarded(fuzzer.round_trip, path)
                deep += time.process_time() - began
            if fault:
                send(("faults", number, fault))

    left, ending = seconds, "not yet"
    while ending and left > 0:
        messages, ending = capped(work)
        messages += [("faults", messages[-1][1], ending)] if ending else []
        counts.update(kind for kind, *_ in messages)
        left -= max((spent for kind, _, spent in messages if kind == "inputs"), default=left)
        for _, number, fault in (message for message in messages if message[0] == "faults"):
            faults.setdefault(fault.partition("\t")[0], (number, fault))
    print(f"| {name} |", *(f"{counts[kind]:,} |" for kind in ("inputs", "accepted", "imported", "faults")))
    for number, fault in faults.values():
        kept = folder / "faults" / f"{name} {number}"
        kept.mkdir(parents=True, exist_ok=True)
        for file, content in fuzzer.files(number).items():
            (kept / file).write_bytes(content)
        print(f"{kept.name}: {fault!a}", file=sys.stderr)
    return counts["faults"]


def measured(fuzzer, files, imported):
    """Seconds, bytes, and whether it was accepted or else its fault."""
    path = fuzzer.place(files)

    def step(path):
        return fuzzer.read(path) and (not imported or bool(fuzzer.round_trip(path).files))

    def work(send):
        before, began = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
        accepted, fault = guarded(step, path)
        grown = 1024 * (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
        send((time.process_time() - began, grown, fault or accepted))

    messages, ending = capped(work)
    return messages[0] if messages else (CAP_SECONDS, 0, ending)


def grow(name, folder):
    fuzzer, faults = warmed(name, folder), 0
    for shape in (shape for shape in SHAPES if shape.parser == name):
        inputs = [shape.files(size * shape.count) for size in SIZES]
        (*_, (earlier, held, _), (seconds, memory, outcome)) = runs = [
            measured(fuzzer, files, shape.imported) for files in inputs
        ]
        slow = seconds > max(NEGLIGIBLE_SECONDS, MOST_GROWTH * earlier * (4 if shape.pairwise else 1))
        large = memory > max(NEGLIGIBLE_BYTES, MOST_GROWTH * held)
        verdict = {True: "read", False: "refused"}.get(outcome, f"FAULT: {outcome}")
        verdict += ", FAULT: grows too fast" * (slow or large)
        faults += "FAULT" in verdict
        size = sum(len(as_bytes(content)) for content in inputs[-1].values())
        times = " / ".join(f"{1000 * run[0]:.0f}" for run in runs)
        print(f"| {name} | {shape.title} | {size // 1000:,} | {times} | {memory // 10**6} | {verdict} |")
    return faults


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path)
    options.add_argument("--seconds", type=float, default=10, help="of the processor, for each parser")
    options.add_argument("--first", type=int, default=0, help="the number of the first input")
    options.add_argument("--only", nargs="+", choices=PARSERS, default=list(PARSERS))
    options.add_argument("--growth", action="store_true")
    given = options.parse_args()
    folder, faults = given.folder.resolve(), 0
    os.environ["EARMARK_HOME"] = str(folder / "home")
    sys.stdout.reconfigure(line_buffering=True)
    columns = ["Inputs", "Accepted", "Imported and exported", "Faults"]
    if given.growth:
        columns = ["Shape", "kB at 16x", "ms at 1x / 4x / 16x", "MB of memory at 16x", "Outcome"]
    print("| Parser |", " | ".join(columns), "|\n" + "|---" * (len(columns) + 1) + "|")
    for name in given.only:
        shutil.rmtree(folder / "trial", ignore_errors=True)
        faults += grow(name, folder) if given.growth else fuzz(name, folder, given.seconds, given.first)
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
