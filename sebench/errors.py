"""Errors whose message is written for the user."""

import errno
import os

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


def write_failure(error: OSError, variable: str = "") -> str:
    """The cause, and what mends it. `variable` is the one in the environment that moves the folder."""
    cause = os.strerror(error.errno) if error.errno else str(error)
    move = f"set {variable} to" if variable else "choose"
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO):  # SQLite may report a full disk as EIO
        return f"{cause}. Free some space, or {move} another folder; a rerun resumes."
    return f"{cause}. To go on, {move} a folder that you can write to."
