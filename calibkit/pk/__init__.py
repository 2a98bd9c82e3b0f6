"""One-compartment forecasters, virtual patients, and the real data set."""
