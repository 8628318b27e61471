"""A training step of PyTorch on the CPU, with one operator that launches on the scripted GPU."""

from typing import Any

import torch

from driver import call_of


def launch(x: Any) -> Any:
    call_of(f"size_{x.shape[-1]}=1")()
    return x.clone()


def back(_context: Any, gradient: Any) -> Any:
    return torch.ops.test.back(gradient)


library = torch.library.Library("test", "DEF")
for name in ("work", "back"):
    library.define(f"{name}(Tensor x) -> Tensor")
library.impl("work", launch, "CPU")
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
        for block in self.blocks:
            x = block(x)
        return x


call_of("malloc:64")()
net = Net()
net(torch.ones(3, 4)).sum().backward()
with torch.profiler.profile() as profile:
    torch.ones(2).mul(2)
print("its own profiler saw", sum(event.name == "aten::mul" for event in profile.events()))
