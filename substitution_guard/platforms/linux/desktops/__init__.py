"""What differs from one desktop to another.

The focus is an application's X11 class or Wayland id, never a title. GNOME tells it through the
guard's extension, Plasma through its KWin script, sway and Hyprland on their sockets, and other
compositors by wlroots' foreign-toplevel protocol. Where nothing tells it, rules for applications do
nothing, and `doctor` says so. KWin 6.3 has once crashed as the script was loaded, for no known
cause.
"""
