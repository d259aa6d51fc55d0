"""The stage functions wired to Kafka and Redis."""
