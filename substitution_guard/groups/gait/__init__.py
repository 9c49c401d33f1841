"""How the phone moves while it is walked with."""
