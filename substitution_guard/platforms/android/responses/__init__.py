"""Asking for the owner on a phone, and locking it.

A fingerprint has up to 13 seconds, and `response.pin_deadline` starts after it. A stray tap
dismisses the PIN's dialog, so it reopens until the deadline. One that has timed out stays on the
screen until it is dismissed.

`response.lock_command` is tried first, for five seconds, and then `rish`, `adb` and `su`. After a
refusal, `su` is not tried until `guardctl restart`. A swipe-only lock, or Extend Unlock, is no
lock. If nothing locks, the guarded shells are blocked until the PIN or a fingerprint is given,
through restarts and while the guard is down. With no PIN set nothing is blocked, since one broken
reader would shut the owner out.
"""
