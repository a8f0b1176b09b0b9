"""Waiting for another thread or process, with a deadline."""

import time


def until(condition):
    deadline = time.monotonic() + 30
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.005)
    return value
