"""What every Denyut service shares: messages, identity, storage and the signal's arithmetic."""
