"""Keys and pointer, from the kernel or from X11."""
