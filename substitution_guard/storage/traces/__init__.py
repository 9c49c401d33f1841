"""Reading events from outside: trace files, and what sensors send."""
