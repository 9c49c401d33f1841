"""Asking for the PIN, locking, and seeing that the screen is locked."""
