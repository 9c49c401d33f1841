"""How the phone moves while it is walked with.

Five seconds of motion count as walking if they bounce and repeat like a walk. They are resampled
and turned upright, so neither the polling rate nor the way the phone is turned is a trait. It has
been measured only in pockets, within one day, while a phone in use is in a hand. So its doubt stops
short of an alarm under every shipped profile.
"""
