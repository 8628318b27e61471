"""Trains a small transformer on random tokens and prints its loss and the time of a step."""

import argparse
import statistics
import time
from collections.abc import Callable

import torch
from torch import nn

VOCABULARY = 8192
WIDTH = 1024


def make_model() -> nn.Module:
    layer = nn.TransformerEncoderLayer(WIDTH, 16, 4 * WIDTH, dropout=0.1, batch_first=True)
    encoder = nn.TransformerEncoder(layer, 4, enable_nested_tensor=False)
    return nn.Sequential(nn.Embedding(VOCABULARY, WIDTH), encoder, nn.Linear(WIDTH, VOCABULARY))


def make_step(batch: int = 16, length: int = 512) -> Callable[[], float]:
    """A function that trains for one step and returns the loss."""
    torch.manual_seed(0)
    torch.use_deterministic_algorithms(True)
    torch.utils.deterministic.fill_uninitialized_memory = False
    model = make_model().cuda()
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4)
    tokens = torch.randint(VOCABULARY, (batch, length)).cuda()

    def step() -> float:
        with torch.cuda.nvtx.range("step"):
            with torch.autocast("cuda", torch.bfloat16):
                logits = model(tokens)
                loss = nn.functional.cross_entropy(logits.flatten(0, 1), tokens.flatten())
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        return float(loss.item())

    return step


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100)
    steps = parser.parse_args().steps

    step = make_step()
    seconds = []
    for _ in range(steps):
        start = time.perf_counter()
        last_loss = step()
        seconds.append(time.perf_counter() - start)
    print(f"loss {last_loss!r}")
    print(f"late_step_ms {1000 * statistics.median(seconds[-20:]):.3f}")


if __name__ == "__main__":
    main()
