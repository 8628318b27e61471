"""Runs steps of examples/train.py when bench/trace-cost says so, and answers on standard output.

Each line of input is a number of steps, and its answer is their times in seconds. At the end of the
input, a run under torch.profiler tells how many kernels that saw, and the time of their later half.
"""

import contextlib
import json
import os
import sys
import time
from pathlib import Path

from torch import profiler
from torch.autograd import DeviceType

sys.path.append(str(Path(__file__).resolve().parent.parent / "examples"))
from train import make_step  # noqa: E402

ACTIVITIES = {"cuda": [profiler.ProfilerActivity.CUDA],
              "default": [profiler.ProfilerActivity.CPU, profiler.ProfilerActivity.CUDA]}


def take_turns() -> None:
    step = make_step(2, 64) if "cpu-bound" in sys.argv else make_step()
    for line in sys.stdin:
        seconds = []
        for _ in range(int(line)):
            start = time.perf_counter()
            step()
            seconds.append(time.perf_counter() - start)
        print(json.dumps(seconds), flush=True)


def main() -> None:
    activities = ACTIVITIES.get(sys.argv[1]) if len(sys.argv) > 1 else None
    with_stack = "stacks" in sys.argv
    peer = activities and profiler.profile(activities=activities, with_stack=with_stack)
    with peer or contextlib.nullcontext():
        take_turns()
        if with_stack:
            os._exit(0)  # Working out its stacks would take minutes.
    if peer:
        kernels = sorted((event.start_ns(), event.duration_ns())
                         for event in peer.profiler.kineto_results.events()
                         if event.device_type() == DeviceType.CUDA
                         and not event.is_user_annotation()
                         and not event.name().startswith(("Memcpy", "Memset")))
        later_half = kernels[len(kernels) // 2:]
        print(json.dumps([len(kernels), sum(duration for _, duration in later_half)]))


if __name__ == "__main__":
    main()
