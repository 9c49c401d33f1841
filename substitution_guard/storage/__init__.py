"""What outlives the process: models, history and the PIN.

`guard.db` holds the models, the PIN's hash and the approved profile, and `history.db` the scores,
alarms and journal. Both are SQLite, with their format in `PRAGMA user_version`. An older format is
read as it is, and migrated at the first write. A newer one is refused, untouched. A model is a
NumPy archive of plain arrays, never a pickle. An export is a zip of those, with its format in
`substitution-guard.json`.

- A kill or a power cut loses at most two minutes of learning, and the samples that were waiting to
  be learnt. An alarm that was open locks, and is listed as `interrupted`.
- On a full or read-only disk the guard goes on, says so, and saves when it can.
- Each change goes first to `NAME.copy.db`. A damaged file is kept as `NAME.damaged-DATE`, the copy
  is used, and the owner is told. A model that will not load is learnt again.
- If both files are deleted, a running guard writes them again. If it is killed first, the screen
  locks and the owner is told.
- A wrong clock erases nothing, so the history ages only by time that can be believed. Until the
  clock is known to be synchronised, as it never is on a phone or without systemd, a gap of over a
  week does not count, and records may outlast `history.keep`.
"""
