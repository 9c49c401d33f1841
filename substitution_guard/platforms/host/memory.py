"""Keeping a resident process small. Call `stay_lean` before the daemon's modules are imported."""

import ctypes
import os
import sys
from importlib import import_module
from types import ModuleType
from typing import Any

# Libraries load these if they can, at 7 MB. There is no network, and logs are plain.
_UNWANTED = ("ssl", "rich", "bz2", "lzma", "compression.zstd")
# Libraries import these for features that the guard does not use. hashlib brings OpenSSL.
_DEFERRED = (
    *("gzip", "hashlib", "locale", "platform", "shutil", "sysconfig", "tokenize"),
    *("asyncio.sslproto", "numpy._core._add_newdocs", "numpy._core._add_newdocs_scalars"),
    *("structlog.stdlib", "structlog.threadlocal", "structlog.twisted"),
)

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
# Above the size of a typing model's tables, whose pages would otherwise be mapped at every refit.
_RETURNED_FROM = 1 << 20

_libc = ctypes.CDLL(None)


class _Deferred(ModuleType):
    """Stands in for a module until something in it is used."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # As the import statement itself asks for.
            raise AttributeError(name)
        if sys.modules.get(self.__name__) is self:
            sys.modules.pop(self.__name__, None)
        return getattr(import_module(self.__name__), name)


def stay_lean() -> None:
    for name in _UNWANTED:
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]
    for name in _DEFERRED:
        sys.modules.setdefault(name, _Deferred(name))
    # A plugin would be foreign code in what decides the profile.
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
