"""Starting under systemd, and what follows a stop."""
