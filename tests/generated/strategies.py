"""What property tests draw from: valid events, any JSON, and real samples with slips in them."""

from hypothesis import strategies as some

from substitution_guard.events import (
    App,
    Button,
    Cell,
    Command,
    Key,
    Location,
    Move,
    Scroll,
    Tap,
    Wifi,
)
from substitution_guard.storage.traces import records


def _within(limit):
    return some.floats(-limit, limit)


_times = some.floats(0, records.LATEST_TIME)
_codes = some.integers(0, records.HIGHEST_CODE)
_names = some.text(max_size=4)
_steps = _within(records.LONGEST_MOVE)
_zones = some.integers(-records.WIDEST_ZONE, records.WIDEST_ZONE)

# Whatever a trace may hold.
events = some.one_of(
    *(some.builds(kind, _times, _codes, some.booleans(), _names) for kind in (Key, Button)),
    some.builds(Tap, _times, _names),
    some.builds(Move, _times, _steps, _steps, _names),
    some.builds(Scroll, _times, _steps, _names),
    *(some.builds(kind, _times, _names, _zones) for kind in (App, Command)),
    some.builds(Location, _times, _within(90), _within(180), some.floats(0, 1e8), _zones),
    *(some.builds(kind, _times, some.lists(_names).map(tuple), _zones) for kind in (Wifi, Cell)),
)

json_values = some.recursive(
    some.none() | some.booleans() | some.integers() | some.floats() | _names,
    lambda inner: some.lists(inner, max_size=3) | some.dictionaries(_names, inner, max_size=3),
    max_leaves=5,
)

_SLIPS = [b"", b"\n", b"\r", b"\t", b"\0", b"\xff", b"\xef\xbb\xbf", b"9" * 5000, b"-1", b"1e999"]
_SLIPS += [*(bytes([mark]) for mark in b" \"'\\,;:.-*&!?#%@|>[]{}0"), "\u0663\u2028".encode()]


@some.composite
def mangled(draw, *samples):
    """One of the samples, with a few stretches replaced. Bytes at random would not get far."""
    content = draw(some.sampled_from(samples))
    # Hypothesis's own numbers favour the start of the sample.
    chance = draw(some.randoms(use_true_random=True))
    for _ in range(draw(some.integers(1, 3))):
        start = chance.randrange(len(content) + 1)
        end = start + chance.choice((0, 1, 1, 4, 40))
        slip = draw(some.sampled_from(_SLIPS) | some.binary(max_size=3))
        content = content[:start] + slip + content[end:]
    return content
