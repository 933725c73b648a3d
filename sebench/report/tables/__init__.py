"""A run's rates, by task and by any other field."""
