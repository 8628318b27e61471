"""Small programs in GPU frameworks, each printing a result that profiling must not change."""

import sys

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


def products() -> None:
    """Two products of 2 * SIZE^3 operations. Fetching a result pins memory, beside idle threads."""
    import torch

    values = torch.ones(SIZE, SIZE, device="cuda")
    print("result", [(x @ x)[0, 0].item() for x in (values, values.bfloat16())])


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
    programs = {"graph": graph, "products": products, "jax": jax_product, "profiler": own_profiler}
    programs[sys.argv[1]]()
