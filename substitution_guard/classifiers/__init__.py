"""One-class models. They know nothing of keyboards, pointers or places."""

# As a group's only member: the classifiers that were made for it.
BUILT_IN = "built_in"
