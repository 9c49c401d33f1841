"""Asking for the PIN on a desktop: the rules, and the dialogs that can show them."""
