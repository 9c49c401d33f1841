"""The two papers' experiments, run on the library that the guard uses."""
