"""Making glibc give back what a resident process has freed. Android's and musl's do so unasked."""

import ctypes

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
# Above the size of a typing model's tables, whose pages would otherwise be mapped at every refit.
_RETURNED_FROM = 1 << 20

_libc = ctypes.CDLL(None)


def keep_heap_small() -> None:
    """Left alone, glibc keeps a heap for each thread, as large as the largest save or PIN check."""
    if mallopt := getattr(_libc, "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_THRESHOLD, _RETURNED_FROM)
        mallopt(_M_TRIM_THRESHOLD, _RETURNED_FROM)


def return_freed_memory() -> None:
    """glibc gives back only the top of its heap, unless asked."""
    if trim := getattr(_libc, "malloc_trim", None):
        trim(0)
