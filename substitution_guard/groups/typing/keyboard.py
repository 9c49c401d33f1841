"""The parts that keys play, by Linux `KEY_*` number. These are positions, whatever the layout."""

BACKSPACE, TAB, ENTER, SPACE, CAPS_LOCK = 14, 15, 28, 57, 58
DIGITS = frozenset(range(2, 12))
LETTERS = frozenset({*range(16, 26), *range(30, 39), *range(44, 51)})
SHIFTS = frozenset({42, 54})
# Control, left Alt and Meta. Right Alt is left out because many layouts write with it.
SHORTCUT_MODIFIERS = frozenset({29, 97, 56, 125, 126})

_ROWS = (*range(2, 14), *range(16, 28), *range(30, 42), 43, *range(44, 54))
TEXT_KEYS = frozenset({*_ROWS, *SHIFTS, BACKSPACE, TAB, ENTER, SPACE, CAPS_LOCK})

# What the left hand reaches from WASD: 1-5, QWER, ASDF, ZXC, Tab, Shift and the space bar.
GAME_KEYS = frozenset({*range(2, 7), *range(16, 20), *range(30, 34), 44, 45, 46, TAB, 42, SPACE})
