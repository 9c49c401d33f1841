"""Training the typing prior: its pooled densities and its comparer."""
