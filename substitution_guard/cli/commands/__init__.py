"""One module for each command of `guardctl`, or for a few that belong together."""
