"""Which programs are used.

Changes of focus and shell commands are learnt apart, so either works alone. Names are stored as
hashes with no key, so that a model can move to another machine. Somebody who uses the owner's
programs in the owner's way is not noticed by it. It was tuned on recorded commands; the focus has
been checked on generated people only.
"""
