"""Putting the guard into a Linux desktop, and taking it out again."""
