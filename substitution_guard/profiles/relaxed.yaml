# Waits for more evidence, and always asks before it locks.
extends: balanced

policy:
  challenge_below: 0.05
  # No confidence is under 0, so only a failed challenge locks.
  lock_below: 0

response:
  pin_deadline: 30s
