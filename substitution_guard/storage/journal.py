"""All that weakens or tests the guard, as the history keeps it. It never holds a PIN."""

import os
import time
from typing import Any

# A record has an `id`, a time `t`, its `event`, and that event's own fields.
Note = dict[str, Any]
# The event of a visit that was not recognised. It is kept with the journal, and shown apart.
VISIT = "visit"

# Of each event, so that a flood of one pushes out no other.
MOST_OF_AN_EVENT = 500


def note(event: str, **fields: object) -> Note:
    return {"id": os.urandom(6).hex(), "t": time.time(), "event": event, **fields}
