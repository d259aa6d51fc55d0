"""Fine-tuning an encoder. This needs the `train` extra."""
