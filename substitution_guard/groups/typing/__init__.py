"""How keys are pressed, or when taps come."""
