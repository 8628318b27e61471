"""A training step of PyTorch on the CPU, with one operator that launches on the scripted GPU."""

from typing import Any

import greenlet
import torch
from torch.utils.checkpoint import checkpoint

from driver import call_of


def launch(x: Any) -> Any:
    call_of(f"size_{x.shape[-1]}=1")()
    return x.clone()


def back(_context: Any, gradient: Any) -> Any:
    return torch.ops.test.back(gradient)


library = torch.library.Library("test", "DEF")
for name in ("work", "back", "sized"):
    library.define(f"{name}(Tensor x) -> Tensor")
library.impl("work", launch, "CPU")
library.impl("sized", lambda x: (call_of("sized=1")(), x.clone())[1], "CPU")
library.impl("back", lambda x: (call_of(f"back_{x.shape[-1]}=1")(), x.clone())[1], "CPU")
torch.library.register_autograd("test::work", back)


class Block(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, size: int) -> None:
        super().__init__()
        self.linear = torch.nn.Linear(size // 2, size)

    def forward(self, x: Any) -> Any:
        return torch.ops.test.work(self.linear(x))  # forward


class Net(torch.nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.blocks = torch.nn.ModuleList([Block(8), Block(16)])

    def forward(self, x: Any) -> Any:
        return checkpoint(self.blocks[1], self.blocks[0](x), use_reentrant=True)


class Yielding(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(_context: Any, x: Any) -> Any:
        greenlet.getcurrent().parent.switch()
        return x.clone()


def yield_inside_operators() -> None:
    x = torch.ones(2, requires_grad=True)
    tasks = [greenlet.greenlet(lambda: Yielding.apply(x)) for _ in range(2)]
    for task in 2 * tasks:
        task.switch()
        call_of("between=1")()  # between


call_of("malloc:64")()
yield_inside_operators()
torch.set_grad_enabled(True)  # Each greenlet has restored what the other had set.
for size in range(1, 200):
    torch.ops.test.sized(torch.ones(size))
net = Net()
net(torch.ones(3, 4)).sum().backward()
with torch.profiler.profile() as profile:
    torch.ones(2).mul(2)
print("its own profiler saw", sum(event.name == "aten::mul" for event in profile.events()))
