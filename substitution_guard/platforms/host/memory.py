"""Keeping a resident process small. Call `stay_lean` before the daemon's modules are imported."""

import ctypes
import os
import sys

# Libraries load these if they can, at 7 MB. There is no network, and logs are plain.
_UNWANTED = ("ssl", "rich", "bz2", "lzma", "yaml.cyaml")

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
# Above the size of a typing model's tables, whose pages would otherwise be mapped at every refit.
_RETURNED_FROM = 1 << 20

_libc = ctypes.CDLL(None)


def stay_lean() -> None:
    for name in _UNWANTED:
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]
    # A plugin would be foreign code in a process that sees every key.
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"
    # Left alone, glibc keeps a heap for each thread, as large as the largest save or PIN check.
    if mallopt := getattr(_libc, "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_THRESHOLD, _RETURNED_FROM)
        mallopt(_M_TRIM_THRESHOLD, _RETURNED_FROM)


def return_freed_memory() -> None:
    """glibc gives back only the top of its heap, unless asked."""
    if trim := getattr(_libc, "malloc_trim", None):
        trim(0)
