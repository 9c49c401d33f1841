"""Keeps the daemon's models and the store in step."""

import asyncio
from dataclasses import replace

from ..engine.people import PEOPLE
from ..errors import GuardError
from ..platforms.host.logs import log
from ..storage.packing import pack, stored_owner
from ..storage.snapshots import Snapshots
from ..storage.store import Contents, Store


class ModelSync:
    def __init__(self, store: Store) -> None:
        self.store, self.snapshots = store, Snapshots(store)
        self._busy = asyncio.Lock()
        self._basis = Contents()
        # The groups that the store holds: those that loaded, and those that would not.
        self._stored: set[str] = set()
        self._unloadable: set[str] = set()
        self._take_up(store.read())

    async def sync(self, changed: set[str]) -> bool:
        """Write and clear the `changed` groups. Return whether a command's models replaced ours."""
        async with self._busy:
            if self._unloadable:
                await asyncio.to_thread(self.store.set_aside, self._unloadable)
                self._unloadable = set()
            if changed and await self._write(changed):
                return False
            generation = await asyncio.to_thread(self.store.generation)
            if generation < self._basis.generation:
                # The store was lost, or put back to an earlier one. Ours are the latest models.
                self._basis = replace(self._basis, generation=generation)
                changed.update(self._stored)
                await self._write(changed)
            elif generation > self._basis.generation:
                self._take_up(await asyncio.to_thread(self.store.read))
                log.info("models reloaded")
                return True
            return False

    async def _write(self, changed: set[str]) -> bool:
        models = {name: pack(self.owner.dump(name)) for name in changed}
        self._stored.update(models)
        changed.clear()
        try:
            await asyncio.to_thread(self.snapshots.take_if_due)
            written = await asyncio.to_thread(self.store.write_models, models, self._basis)
        except BaseException:
            changed.update(models)
            raise
        self._basis = replace(self._basis, generation=self._basis.generation + written)
        return written

    def _take_up(self, contents: Contents) -> None:
        self._unloadable = set()
        try:
            self.owner = stored_owner(contents)
        except GuardError:
            self._unloadable = {name for name in contents.models if not _loads(contents, name)}
            log.error("a model does not load", groups=sorted(self._unloadable))
            rest = {n: model for n, model in contents.models.items() if n not in self._unloadable}
            self.owner = stored_owner(replace(contents, models=rest))
        self._stored = (contents.models.keys() & {*self.owner.groups, PEOPLE}) - self._unloadable
        self._basis = replace(contents, models={})


def _loads(contents: Contents, name: str) -> bool:
    try:
        stored_owner(replace(contents, models={name: contents.models[name]}))
    except GuardError:
        return False
    return True
