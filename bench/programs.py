"""Programs unlike the ones that Ridge's counting was tuned on: programs.py CASE."""

import sys
import time
from collections.abc import Callable
from typing import Any


def loop(step: Callable[[], float], count: int) -> None:
    start = time.perf_counter()
    results = [step() for _ in range(count)]
    print(f"RESULT checksum={results[-1]:.6g} loop_s={time.perf_counter() - start:.2f}")


def attention() -> None:
    """JAX trains one attention block. XLA fuses it, and launches much of it as a graph."""
    import jax

    keys = jax.random.split(jax.random.key(0), 5)
    tokens = jax.random.normal(keys[4], (16, 1024, 1024), "bfloat16")
    weights = [jax.random.normal(key, (1024, 1024), "bfloat16") / 32 for key in keys[:4]]

    def loss(own: list[Any]) -> Any:
        query, key, value = ((tokens @ weight).reshape(16, 1024, 8, 128) for weight in own[:3])
        mixed = jax.nn.dot_product_attention(query, key, value).reshape(tokens.shape)
        return (jax.nn.gelu(mixed @ own[3]).astype("float32") ** 2).mean()

    def train(own: list[Any]) -> tuple[Any, list[Any]]:
        value, slopes = jax.value_and_grad(loss)(own)
        return value, [weight - slope / 64 for weight, slope in zip(own, slopes)]

    compiled = jax.jit(train)

    def step() -> float:
        value, weights[:] = compiled(weights)
        return float(value)

    loop(step, 500)


def solver() -> None:
    """Conjugate gradients in FP64 on a 2D Laplacian: a sparse product and many brief kernels."""
    import torch

    side = 2048
    rows = torch.arange(side * side, device="cuda").repeat_interleave(5)
    offsets = torch.tensor([-side, -1, 0, 1, side], device="cuda").repeat(side * side)
    columns = rows + offsets
    inside = (columns >= 0) & (columns < side * side)
    values = torch.where(offsets == 0, 4.0, -1.0).double()
    matrix = torch.sparse_coo_tensor(torch.stack([rows, columns])[:, inside],
                                     values[inside]).to_sparse_csr()
    solution = torch.zeros(side * side, dtype=torch.float64, device="cuda")
    residual, direction = solution + 1, solution + 1

    def step() -> float:
        norm, product = residual @ residual, matrix @ direction
        length = norm / (direction @ product)
        solution.addcmul_(direction, length)
        residual.addcmul_(product, -length)
        direction.mul_(residual @ residual / norm).add_(residual)
        return float(norm)

    loop(step, 6000)


def experts() -> None:
    """A mixture of experts. Routing gives each product another shape at every step."""
    import torch

    torch.manual_seed(0)

    def weight(*shape: int) -> Any:
        return torch.randn(*shape, device="cuda", dtype=torch.bfloat16) / 32

    router, ups, downs = weight(2048, 16), weight(16, 2048, 4096), weight(16, 4096, 2048)

    def step() -> float:
        tokens = 32 * weight(16384, 2048)
        gates, choices = (tokens @ router).softmax(-1).topk(2)
        output = torch.zeros_like(tokens)
        for expert in range(16):
            rows, places = torch.nonzero(choices == expert, as_tuple=True)
            hidden = torch.nn.functional.silu(tokens[rows] @ ups[expert])
            output.index_add_(0, rows, hidden @ downs[expert] * gates[rows, places, None])
        return float(output.float().abs().mean())

    loop(step, 400)


if __name__ == "__main__":
    {"attention": attention, "solver": solver, "experts": experts}[sys.argv[1]]()
