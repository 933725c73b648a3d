"""Audio in, measurement out. Judges know nothing of rules."""
