"""Measurements on disk and in memory."""
