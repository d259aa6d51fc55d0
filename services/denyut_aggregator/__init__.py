"""The fourth stage: votes into the ledger, and signals out of it."""
