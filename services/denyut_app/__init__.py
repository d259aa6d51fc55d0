"""The top layer: the `denyut` command, and the wiring of the services."""
