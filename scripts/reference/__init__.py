"""Makes docs/reference/ from the help texts, settings, limits and docstrings."""
