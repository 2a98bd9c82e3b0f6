"""The lecturer's tools: copies of the course, serving and marking."""

# For the processes that run notebooks' code side by side: each takes one core, and none has a screen.
ENVIRONMENT = {"MPLBACKEND": "agg", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
