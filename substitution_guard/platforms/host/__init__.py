"""What every edge needs of the machine: paths, clocks, buses, sockets and the screen."""
