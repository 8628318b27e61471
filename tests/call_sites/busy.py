"""Spends known CPU time in two functions, on two threads."""

import threading
import time


def hot() -> None:
    while time.thread_time() < 0.5:
        sum(range(2000))


def warm() -> None:
    while time.thread_time() < 0.25:
        sum(range(2000))


thread = threading.Thread(target=warm)
thread.start()
thread.join()
hot()
