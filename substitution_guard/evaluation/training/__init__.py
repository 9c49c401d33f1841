"""Building the shipped priors from many people's traces. None of this runs in the guard."""
