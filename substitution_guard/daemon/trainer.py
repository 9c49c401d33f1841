"""Trains ensembles in a short-lived, low-priority child, so that the daemon never stalls."""

import asyncio
import os
import sys

from ..classifiers.arrays import Arrays
from ..engine.engine import Engine
from ..errors import GuardError, safe_to_tell
from ..groups.ensembles import train
from ..platforms.host.blas import ONE_BLAS_THREAD
from ..platforms.host.logs import log
from ..storage.packing import pack, unpack

PATIENCE = 600.0


async def keep_trained(engine: Engine, models_changed: asyncio.Event) -> None:
    """Train any ensemble that the profile chooses: at the start, and as the models grow."""
    while True:
        for name, group in engine.owner.configurable.items():
            if name in engine.voices and (job := group.training_job()) is not None:
                try:
                    group.install(await train_in_child(job))
                except Exception as error:  # The child may even be of a newer version.
                    log.error("cannot train", group=name, why=safe_to_tell(error))
                    continue
                log.info("trained", group=name, vectors=len(job["vectors"]))
                engine.learner.changed.add(name)
        await models_changed.wait()
        models_changed.clear()


async def train_in_child(job: Arrays) -> Arrays:
    # -P keeps the working directory off the child's import path.
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),
        env=ONE_BLAS_THREAD | os.environ,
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
