"""What is around the machine."""
