"""What the guard and the curtain's process must agree on."""

# The class of its window.
CURTAIN = "substitution-guard-curtain"
# The guard keeps sending one of these, and the curtain goes when they stop.
ASKING, LOCKING = b"a", b"l"
# As an argument: the prompt has no window, since the shell draws it above them all.
SHELL_DRAWS_PROMPT = "--shell-draws-prompt"


def is_prompt(app: str) -> bool:
    return any(name in app.lower() for name in ("pinentry", "gcr"))
