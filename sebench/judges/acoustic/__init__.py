"""Noise, background, reverberation and quality."""
