"""Which programs are used.

Changes of focus and shell commands are learnt apart, so either works alone. Names are stored as
hashes with no key, so that a model can move to another machine. Somebody who uses the owner's
programs in the owner's way is not noticed by it. The focus was tuned on three people's desktops, so
its figures are rough.
"""
