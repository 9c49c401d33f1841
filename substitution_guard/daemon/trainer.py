"""Trains ensembles in a short-lived, low-priority child, so that the daemon never stalls."""

import asyncio
import os
import sys

from ..classifiers.arrays import Arrays
from ..errors import GuardError
from ..groups.ensembles import train
from ..storage.packing import pack, unpack

PATIENCE = 600.0


async def train_in_child(job: Arrays) -> Arrays:
    # -P keeps the working directory off the child's import path.
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        async with asyncio.timeout(PATIENCE):
            trained, _ = await child.communicate(pack(job))
    finally:
        if child.returncode is None:
            child.kill()
            await child.wait()
    if child.returncode:
        raise GuardError(f"training ended with status {child.returncode}")
    return unpack(trained)


if __name__ == "__main__":
    os.nice(19)
    sys.stdout.buffer.write(pack(train(unpack(sys.stdin.buffer.read()))))
