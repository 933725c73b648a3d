"""Whisper as an ONNX graph, read against the text that should be there."""
