"""How the pointer is moved and clicked.

A stroke is a movement and the click or drag that ends it, or one spin of the wheel. Paths are
resampled on time grids, so a hand scores alike at any polling rate. Windows of strokes are judged,
since an intruder differs in the same way stroke after stroke. The prior compares people only within
their data set, or it would recognise the desk and the task, which an intruder shares. Until a new
device has been learnt it is judged, softly, on the timing of clicks alone, which verifies nobody.

- It is slower and weaker than typing, and misses many short visits.
- In most recordings each person has their own hardware. An intruder on the owner's mouse is
  probably harder to tell apart.
- The recordings are of screen pixels. Raw device counts and games have not been measured, and a
  touchpad is judged as a mouse, without its pressure or contact size.
- A large change of sensitivity changes the strokes under the same device name, and calls for
  `guardctl relearn pointer`.
"""
