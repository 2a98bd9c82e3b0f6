"""Arrays in, numbers out: the formulas that the course teaches."""
