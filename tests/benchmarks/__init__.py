"""What the guard costs. `make bench` runs them all; `make bench ARGS=NAME` runs one."""
