"""Talking to D-Bus, a Wayland compositor, an X server and the kernel."""
