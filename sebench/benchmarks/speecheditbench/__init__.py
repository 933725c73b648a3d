"""SpeechEditBench: its rows, its release and its published figures."""
