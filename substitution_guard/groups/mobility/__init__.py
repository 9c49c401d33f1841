"""Where the device is."""
