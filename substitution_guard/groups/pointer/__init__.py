"""How the pointer is moved and clicked."""
