"""Reading events from outside: trace files, and what sensors send.

A trace is UTF-8 JSON Lines in time order, gzipped if its name ends in `.gz`. Every event has `t`,
in Unix seconds, and a `kind`. `device` is a stable name of the keyboard or pointer, and `tz` is
seconds east of UTC, by default this machine's. Both are optional.

Unknown kinds and fields are skipped. A byte-order mark, CRLF, blank lines, auto-repeat and
overlapping keys are fine. A step back in time counts as a pause of that length in keys or pointing,
and as none in other events. `enroll`, `score` and `replay` refuse keystrokes that are timed in
steps of 0.1 seconds or more, since a key is held for about that long.

Bad input gets a message with the file, the line and the cause, and exit status 2. Nothing is
stored.
"""
