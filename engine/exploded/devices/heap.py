"""How much freed memory glibc holds on to. Other C libraries are left as they are."""

import ctypes
import platform

import numpy as np

M_ARENA_MAX = -8
MOST_EXPECTED = 2**25 - 2**16  # glibc learns nothing from a larger block.

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_between_threads() -> None:
    """By default each thread has a heap, up to eight a core, and each keeps its own peak."""
    if _glibc:
        _glibc.mallopt(M_ARENA_MAX, 1)


def expect(size: int) -> None:
    """For work that takes this much in small arrays, and frees them all, over and over.

    glibc would hand the pages back each time, which slows training's passes by half. It keeps
    up to twice the largest block that has been freed, so this frees one that was never touched.
    """
    np.empty(min(size, MOST_EXPECTED), np.uint8)


def give_back() -> None:
    """Return the free pages that lie between the ones in use."""
    if _glibc:
        _glibc.malloc_trim(0)
