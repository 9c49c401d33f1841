"""What the guard costs. `make bench` runs all but `year`; `make bench ARGS=NAME` runs one."""
