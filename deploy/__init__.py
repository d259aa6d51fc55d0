"""The Docker Compose deployment."""
