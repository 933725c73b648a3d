"""What changed in the recording, as opposed to the speech."""
