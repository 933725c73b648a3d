"""Signal processing that judges and plots share."""
