"""Score SpeechEditBench outputs on a laptop."""
