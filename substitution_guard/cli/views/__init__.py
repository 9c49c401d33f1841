"""What the guard thinks and thought, put so that its owner can follow it."""
