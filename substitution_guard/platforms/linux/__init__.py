"""A Linux machine, in user mode or system mode."""
