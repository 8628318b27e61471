"""Enough steps for Ridge to stop watching operators, and then steps that it has not seen."""

import _thread
import collections
import functools
import operator
import queue
from typing import Any

import torch

from driver import call_of

launch = {name: call_of(f"{name}=0") for name in ("forth", "back")}
library = torch.library.Library("test", "DEF")
for name in launch:
    library.define(f"{name}(Tensor x) -> Tensor")
    library.impl(name, lambda x, name=name: (launch[name](), x.clone())[1], "CPU")
torch.library.register_autograd("test::forth", lambda _, gradient: torch.ops.test.back(gradient))

# As on a GPU, the backward pass runs on a thread that has no Python frames.
tasks: Any = queue.SimpleQueue()
done: Any = queue.SimpleQueue()
_thread.start_new_thread(collections.deque, (map(operator.call, iter(tasks.get, None)), 0))


def backward(loss: Any) -> None:
    engine = torch.autograd.Variable._execution_engine
    tasks.put(functools.partial(engine.run_backward, (loss,), (torch.ones(()),), False, False, (),
                                allow_unreachable=True, accumulate_grad=True))
    tasks.put(functools.partial(done.put, None))
    done.get()


class Layer(torch.nn.Module):  # type: ignore[misc]
    def forward(self, x: Any) -> Any:
        return torch.ops.test.forth(x)


class Net(torch.nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.layers = torch.nn.ModuleList(Layer() for _ in range(10))

    def forward(self, x: Any, skipped: int) -> Any:
        for number, layer in enumerate(self.layers):
            x = x if number == skipped else layer(x)
        return x


call_of("malloc:64")()
net = Net()
for step in range(400):
    backward(net(torch.ones(2, requires_grad=True), 4 if step >= 300 else -1).sum())
