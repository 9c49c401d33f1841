"""The settings: their models, the YAML files that hold them, and the schema.

A profile is YAML that says only what differs from the one it extends. With no PIN set, a saved file
applies within five seconds of use. With one, the last approved profile stays in force, across
restarts too, until `guardctl profile use` is given the PIN. A file with a fault leaves the old one
in force, and `status` says so.

Names of devices and applications match in any case, with `*` for anything. Devices go by their
names in `guardctl status`, and applications by those in `guardctl protect`. A `~` that starts
`extends`, or a word of a command, is the owner's home, as in `[i3lock, -i, ~/wall.png]`. In system
mode, root's profile must name the file that it `extends` in full.

As in a shell, `--image=~/wall.png` stays as it is.

A rule's `challenge_below` also applies as its application takes the focus, so 1.0 asks every time.
The library's `exclusive_vote` is refused, since it rejects whoever all members accept.
"""
