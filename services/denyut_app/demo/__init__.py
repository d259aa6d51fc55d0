"""A sample news site of invented articles, for `denyut demo`."""
