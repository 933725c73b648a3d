"""Errors whose message is written for the user."""

# What no decoder could read. Other unreadable audio, such as a truncated file, is read by some.
EMPTY_FILE = "is an empty file"
NOT_AUDIO = "is not WAV, FLAC, MP3, Ogg or Opus audio"


class SebenchError(Exception):
    """Bad usage, a bad dataset or a bad file. The command line prints the message and exits with `exit_code`."""

    exit_code = 2


class RunError(SebenchError):
    """The request was sound, but the work could not be done."""

    exit_code = 1


class UnreadableAudioError(SebenchError):
    """The message is a clause such as "is empty". It holds no path or library text, since results store it."""


class JudgeUnavailableError(RunError):
    """No measurement can be had, so the verdict is null. The message gives the cause and what mends it."""
