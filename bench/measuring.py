"""Time and memory of a command, for the benchmarks."""

import os
import statistics
import subprocess
import sys
import time


def measure(command: list[str], runs: int) -> tuple[float, float]:
    """The median wall time in seconds and the highest peak memory in MiB, after a warm-up run."""
    times, peaks = [], []
    for _ in range(runs + 1):
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        times.append(time.perf_counter() - start)
        peaks.append(usage.ru_maxrss / 1024)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            sys.exit(f"failed: {' '.join(command)}")
    return statistics.median(times[1:]), max(peaks)


class Targets:
    """Prints figures beside their targets, and remembers whether any was missed."""

    def __init__(self) -> None:
        self.missed = False

    def show(self, what: str, value: float, unit: str, at_least: float | None = None,
             at_most: float | None = None) -> float:
        target = ""
        if at_least is not None or at_most is not None:
            met = value >= (at_least or value) and (at_most is None or value <= at_most)
            bound = f"at least {at_least}" if at_most is None else f"at most {at_most}"
            target = f"{bound}: {'met' if met else 'MISSED'}"
            self.missed |= not met
        print(f"  {what:<58}{value:9.2f} {unit:<7}{target}", flush=True)
        return value
