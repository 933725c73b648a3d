"""Checks that an output changed nothing but what its row asks for."""

from sebench.rules.kept import locality, pace, pitch, sound, voice

__all__ = ["locality", "pace", "pitch", "sound", "voice"]
