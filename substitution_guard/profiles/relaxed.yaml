# Waits for more evidence and longer pauses, and always asks before it locks.
extends: balanced

policy:
  challenge_below: 0.05
  # No confidence is under 0, so only a prompt that is not passed locks.
  lock_below: 0
  absence: 10m

response:
  pin_deadline: 30s
