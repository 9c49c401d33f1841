"""Asking for the owner on a phone, and locking it."""
