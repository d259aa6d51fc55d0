"""Denyut on Kafka: its topics, and how messages are sent, read and committed."""
