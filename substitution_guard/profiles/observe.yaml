# Learns and judges, but never prompts or locks.
# After a week or two, `guardctl tune` says what the other profiles would have done.
extends: balanced

policy:
  respond: false
