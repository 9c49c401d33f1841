"""How keys are pressed, or when taps come.

Every ten keys are a sample, and a rest ends one sooner. One model judges writing, figures, and lone
keys as in vim. Of lone keys, and of figures until it has learnt 150 digits, it judges only the
holds of the first 120 after a rest. Times are counted by key pair only for a fixed list of common
pairs, so that a password's rare pairs leave no trace, and all digits count as one key. Shortcuts,
arrows, auto-repeat and games are not measured.

Each keystroke is described against the owner's histograms and the population's. A small fixed
network, trained on other people to tell a person's other days from strangers, turns a window of
those into `u`. Tap events have a weaker model of their own.

- The recordings are of prose on QWERTY, of forms, and of daily use with the letters hidden. Real
  code, vim, games and remappers have been measured only as generated changes.
- A remapper that sends keys with a long fixed hold is not recognised until it has been learnt, and
  may cost an alarm each time the owner sits down until then.
- A link that hides every hold leaves little to go by, so a model learnt behind one catches few
  strangers.
- Slow keys change every hold, and call for `guardctl relearn typing`.
"""
