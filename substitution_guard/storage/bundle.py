"""A store's models as one zip archive: what `export` writes, and what crosses the socket."""

import io
import json
import re
from zipfile import ZIP_DEFLATED, ZipFile

from ..errors import BadInput
from .archives import members_of
from .store import FORMAT, Contents

LARGEST = 64 << 20
LARGEST_INDEX = 4096
_INDEX = "substitution-guard.json"
_SUFFIX = ".npz"


def to_bundle(contents: Contents) -> bytes:
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        index = {"format": FORMAT, "generation": contents.generation}
        archive.writestr(_INDEX, json.dumps(index | {"secret": contents.secret.hex()}))
        for name, packed in contents.models.items():
            archive.writestr(name + _SUFFIX, packed)
    return buffer.getvalue()


def from_bundle(bundle: bytes) -> Contents:
    """Open a bundle that may come from anywhere. Its models are still to be checked."""
    try:
        members = members_of(bundle, LARGEST)
        secret, generation = _read_index(members.pop(_INDEX, None))
        for name in members:
            if not name.endswith(_SUFFIX):
                raise ValueError(f"it holds an unknown member, {name[:40]}")
    except (ValueError, RecursionError) as error:
        raise BadInput(f"not a model from `guardctl export` ({error})") from None
    models = {name.removesuffix(_SUFFIX): packed for name, packed in members.items()}
    return Contents(secret, generation, models)


def _read_index(index: bytes | None) -> tuple[bytes, int]:
    if index is None or len(index) > LARGEST_INDEX:
        raise ValueError(f"{_INDEX} is missing or too large")
    match json.loads(index):
        case {"format": int(found)} if found > FORMAT:
            raise BadInput(f"it has format {found}, from a newer version")
        case {"format": int(found), "generation": int(generation), "secret": str(secret)} if (
            found >= 1 and 0 <= generation < 1 << 62 and re.fullmatch("[0-9a-f]{64}", secret)
        ):
            return bytes.fromhex(secret), generation
    raise ValueError(f"{_INDEX} needs a format, a generation and a secret of 32 bytes")
