"""Asking the C allocator to keep what torch frees, and to give it back."""

import ctypes
import platform

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


def keep_freed_memory() -> None:
    """For the rest of the process. It changes no result, and does nothing without glibc.

    By default glibc hands each step's large tensors back to the system, and the next step pays
    a page fault for every 4 KB of them: up to a third of the time of a small network's step.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_MMAP_THRESHOLD, 32 * 2**20)  # the most that it accepts
        mallopt(M_TRIM_THRESHOLD, 2**30)


def return_freed_memory() -> None:
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
