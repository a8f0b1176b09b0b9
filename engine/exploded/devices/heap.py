"""Keeping glibc from holding on to freed memory. Other C libraries are left as they are."""

import ctypes
import platform

M_ARENA_MAX = -8

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_between_threads() -> None:
    """By default each thread has a heap, up to eight a core, and each keeps its own peak."""
    if _glibc:
        _glibc.mallopt(M_ARENA_MAX, 1)


def give_back() -> None:
    """Return the free pages that lie between the ones in use."""
    if _glibc:
        _glibc.malloc_trim(0)
