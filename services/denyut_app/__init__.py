"""The top layer: the `denyut` command, the Python API in `api`, and the wiring of the services."""
