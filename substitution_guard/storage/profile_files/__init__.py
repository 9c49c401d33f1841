"""Profiles as files: finding, reading, checking and editing them."""
