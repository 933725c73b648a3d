"""Speaking rate, pitch and stress."""
