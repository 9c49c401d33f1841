"""A copy of Python itself, which outlives the distribution's upgrade to the next python3.N."""

import json
import re
import shutil
from pathlib import Path

from ...host.programs import run

# Where the copy looks for libraries.
SITE = "lib/site"
_DESCRIBE = """
import json, os, sys
mapped = {line.split(None, 5)[-1].strip() for line in open("/proc/self/maps")}
print(json.dumps([
    os.path.dirname(json.__path__[0]),
    next(folder for folder in sys.path if folder.endswith("lib-dynload")),
    next((path for path in mapped if os.path.basename(path).startswith("libpython")), None),
]))
"""
_UNUSED = ("*-packages", "config-*", "ensurepip", "idlelib", "lib-dynload", "test", "*.opt-?.pyc")
# With this beside it, Python looks nowhere else, whatever its environment.
_SEARCH_PATH = f"../lib/standard\n../lib/lib-dynload\n../{SITE}\n"
_LINKED_LIBPYTHON = re.compile(rb"(?<=\0)[\w$./]*libpython3[\w.]*\.so[\d.]*(?=\0)")


def copy_interpreter(python: Path, folder: Path) -> None:
    """Make `folder`/bin/python, which works wherever the folder is moved."""
    standard, compiled, libpython = json.loads(run(str(python), "-I", "-S", "-c", _DESCRIBE))
    unused = shutil.ignore_patterns(*_UNUSED)
    for source, name in ((standard, "standard"), (compiled, "lib-dynload")):
        if Path(source).is_dir():
            target = folder / "lib" / name
            shutil.copytree(source, target, ignore=unused, ignore_dangling_symlinks=True)
    (folder / "bin").mkdir()
    program = python.read_bytes()
    if libpython:
        # Arch's and Fedora's need this library. LD_LIBRARY_PATH would reach lockers and prompts
        # too, so the name that the program asks the loader for is changed, at the same length.
        shutil.copyfile(libpython, folder / "bin/libpython")
        beside = b"$ORIGIN/libpython"
        program = _LINKED_LIBPYTHON.sub(lambda name: beside.ljust(len(name[0]), b"\0"), program, 1)
    (folder / "bin/python").write_bytes(program)
    (folder / "bin/python").chmod(0o755)
    (folder / "bin/python._pth").write_text(_SEARCH_PATH)
