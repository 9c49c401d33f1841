"""What a phone senses: its screen, touches, motion and surroundings."""
