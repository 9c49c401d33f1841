"""Installing the guard in Termux, and checking it."""
