"""Copying, regenerating and serving the course files."""
