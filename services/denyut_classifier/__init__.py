"""The third stage: a kind, sectors, timing, basis and evidence for each article."""
