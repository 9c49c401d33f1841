"""The guard's end of the control socket."""
