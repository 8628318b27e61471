"""Small programs in GPU frameworks, each printing a result that profiling must not change."""

import sys
from typing import Any

SIZE = 2048


def graph() -> None:
    """A model captured in a CUDA graph: two products of 2 * SIZE^3 operations in each replay."""
    import torch

    torch.manual_seed(0)
    layers = [torch.nn.Linear(SIZE, SIZE), torch.nn.GELU(), torch.nn.Linear(SIZE, SIZE)]
    model = torch.nn.Sequential(*layers, torch.nn.LayerNorm(SIZE)).cuda().half()
    state = torch.randn(SIZE, SIZE).cuda().half()
    captured = torch.cuda.CUDAGraph()
    with torch.no_grad():
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda.synchronize()
            model(state)
        torch.cuda.synchronize()
        with torch.cuda.graph(captured):
            state.copy_(model(state))
    for _ in range(100):
        captured.replay()
    print("result", state.float().abs().sum().item())


def triton_kernel() -> None:
    """2 * 2^24 FP32 operations in each launch."""
    import torch
    import triton
    import triton.language as tl

    def scale_and_add(x: Any, y: Any, scale: Any) -> None:
        offsets = tl.program_id(0) * 1024 + tl.arange(0, 1024)
        tl.store(y + offsets, scale * tl.load(x + offsets) + tl.load(y + offsets))

    kernel = triton.jit(scale_and_add)
    x, y = torch.ones(1 << 24).cuda(), torch.zeros(1 << 24).cuda()
    for _ in range(100):
        kernel[(1 << 14,)](x, y, 3.0)
    print("result", y[-1].item())


def jax_product() -> None:
    """2 * SIZE^3 tensor operations in each call."""
    import jax
    import numpy

    step = jax.jit(lambda x: jax.numpy.tanh(x @ x))
    state = jax.device_put(numpy.full((SIZE, SIZE), 1 / SIZE, numpy.float16))
    for _ in range(100):
        state = step(state)
    print("result", numpy.asarray(state)[0, 0])


def own_profiler() -> None:
    import torch

    values = torch.ones(1 << 20).cuda()
    values.mul_(2)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        for _ in range(10):
            values.add_(1)
        torch.cuda.synchronize()
    kernels = [event for event in profile.events() if "elementwise" in event.name]
    print("result", len(kernels), values[0].item())


if __name__ == "__main__":
    {"graph": graph, "triton": triton_kernel, "jax": jax_product, "profiler": own_profiler}[
        sys.argv[1]
    ]()
