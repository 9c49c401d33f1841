"""How a finger swipes a touchscreen."""
