"""Notices when someone other than its owner is using an unlocked machine."""

__version__ = "0.3.0"
