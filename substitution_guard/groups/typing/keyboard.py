"""The parts that keys play, by Linux `KEY_*` number. These are positions, whatever the layout."""

BACKSPACE, TAB, ENTER, SPACE, CAPS_LOCK = 14, 15, 28, 57, 58
TOP_ROW_DIGITS = frozenset(range(2, 12))
# The keypad's digits and signs, and its Enter.
KEYPAD, KEYPAD_ENTER = frozenset({55, *range(71, 84), 98}), 96
LETTERS = frozenset({*range(16, 26), *range(30, 39), *range(44, 51)})
SHIFTS = frozenset({42, 54})
# Control, left Alt and Meta. Right Alt is left out because many layouts write with it.
SHORTCUT_MODIFIERS = frozenset({29, 97, 56, 125, 126})

# All the digits of the top row are counted as one key, and those of the keypad as another. So the
# counts say nothing of a PIN or a card number, and a few numbers teach as much as many would.
DIGIT, KEYPAD_DIGIT = DIGITS = (2, 79)
_ROWS = (12, 13, *range(16, 28), *range(30, 42), 43, *range(44, 54))
TEXT_KEYS = frozenset({*_ROWS, *DIGITS, *SHIFTS, BACKSPACE, TAB, ENTER, SPACE, CAPS_LOCK})
COUNTED_AS = {
    **{key: key for key in TEXT_KEYS},
    **dict.fromkeys(TOP_ROW_DIGITS, DIGIT),
    **dict.fromkeys(KEYPAD, KEYPAD_DIGIT),
    KEYPAD_ENTER: ENTER,
}

# What the left hand reaches from WASD: 1-5, QWER, ASDF, ZXC, Tab, Shift and the space bar.
GAME_KEYS = frozenset({*range(2, 7), *range(16, 20), *range(30, 34), 44, 45, 46, TAB, 42, SPACE})
