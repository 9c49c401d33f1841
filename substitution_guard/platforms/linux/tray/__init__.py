"""The guard's icon and its menu: in a tray, or in GNOME's panel."""
