"""The PIN's hash function. Salts and digests are in hex.

A running guard of version 0.2.0 loads `matches` from here to approve its own upgrade.
"""

import hashlib
import hmac
import unicodedata


def digest(pin: str, salt: str, n: int, r: int, p: int) -> str:
    # A terminal and a dialog may compose an accent differently.
    text = unicodedata.normalize("NFC", pin).encode(errors="replace")
    return hashlib.scrypt(text, salt=bytes.fromhex(salt), n=n, r=r, p=p, dklen=32).hex()


def matches(expected: str, pin: str, salt: str, n: int, r: int, p: int) -> bool:
    return hmac.compare_digest(bytes.fromhex(digest(pin, salt, n, r, p)), bytes.fromhex(expected))
