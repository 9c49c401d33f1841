"""Talking to the running guard: the messages, and the client's end of the socket."""
