"""What a phone senses: its screen, touches, motion and surroundings.

The accelerometer is read about 15 times a second while the phone is in use. From the second level,
that means unlocked with the screen on. At the first it means that `getprop
debug.tracing.screen_state` says on, or failing that, a key in a guarded shell within two minutes. A
sensor that repeats itself or is silent for ten seconds is stalled, which is no evidence. After
Android kills the guard, Termux:API may read it for five minutes more. Readings are timed as they
come and judged a few at a time, which can delay a snatch's alarm by under half a second.

Battery, Wi-Fi, cells and a position are asked for every 10 minutes in use, every 30 with the screen
off or a low battery, and never while locked. Only a position that Android has cached is taken,
since a search would hold up the prompt. A call that hangs or is refused rests for 15 minutes,
doubling to four hours.

From the second level `logcat` tells of each change of app or lock, and `dumpsys` confirms it.

At the third level, what is on the screen is asked every two seconds while it is touched, and a
touch is used only if the answer is the same twice running. Touchscreens without multi-touch slots
are not supported.
"""
