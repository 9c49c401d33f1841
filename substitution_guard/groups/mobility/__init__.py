"""Where the device is.

A place is a set of marks: the strongest access points or cells of a scan, or the grid squares that
hold a position. They are hashed before a sample exists. Any mark recognises its place, so partial
scans work. A sighting weighs the time since the one before, so faster scanning adds no evidence.
About four hours of use in strange places earn a prompt, and the PIN then trusts them for three
days.

Neighbours and colleagues share most places. An access point that travels with the device, such as a
car's, makes any place look familiar.
"""
