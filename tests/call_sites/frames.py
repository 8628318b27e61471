"""Launches from each kind of Python frame."""

import os
import threading
from typing import Any, Iterator

from driver import call_of


class Solver:
    def step(self) -> None:
        for _ in range(3):
            call_of("in_method=1")()  # method


def größe_σ() -> None:
    call_of("in_unicode=1")()  # unicode


def batches() -> Iterator[int]:
    yield call_of("in_generator=1")()  # generator


def spread_out() -> None:
    print(
        "before",
        call_of("in_argument=1")(),  # argument
        "after",
    )


def on_thread() -> None:
    call_of("in_thread=1")()  # thread


class Module:
    """As much of torch.nn.Module as Ridge looks at."""

    def __init__(self, script: str = "", **children: "Module") -> None:
        self.__dict__["_modules"] = children
        self.script = script

    def _wrapped_call_impl(self) -> None:
        call_of(self.script)()
        self.call_children()

    def call_children(self) -> None:
        for child in self.__dict__["_modules"].values():
            child._wrapped_call_impl()


class Net(Module):
    pass


class Layers(Module):
    _wrapped_call_impl = Module.call_children


class Made:
    def __init__(self) -> None:
        call_of("in_init=1")()


def far_down() -> None:
    scope: dict[str, Any] = {"launch": call_of("far_down=1")}
    exec(compile("x = 1\n" * 300 + "\n" * 700 + "launch()\n", "/far/away.py", "exec"), scope)


def main() -> None:
    child = os.fork()
    if child == 0:
        call_of("in_child=1")()  # child
        os._exit(0)
    os.waitpid(child, 0)
    Solver().step()  # caller
    größe_σ()
    list(batches())
    spread_out()
    thread = threading.Thread(target=on_thread)
    thread.start()
    thread.join()
    far_down()
    for _ in range(30):
        Made()  # made
    Net(layers=Layers(a=Module("in_a=1"), b=Module("in_b=1")))._wrapped_call_impl()
    call_of("graph:0 in_graph=1 )")()  # captured
    call_of("sleep:300 again")()  # replayed
    call_of("upload:64 malloc:128 sync")()  # others


main()
