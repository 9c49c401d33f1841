"""From events to decisions. Pure: no clock and no I/O, so the daemon and every command share it."""
