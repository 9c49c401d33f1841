"""The guarded shells: their typing is timed, and they can be blocked."""
