"""Which programs are used."""
