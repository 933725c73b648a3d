"""Every local judge, listed once."""

from sebench.judges.acoustic.copy import CopyJudge
from sebench.judges.acoustic.dnsmos import DnsmosJudge
from sebench.judges.acoustic.quality import PesqJudge, StoiJudge, UtmosJudge
from sebench.judges.acoustic.reverb import ReverbJudge
from sebench.judges.acoustic.tagger import TaggerJudge
from sebench.judges.asr.activity import ActivityJudge
from sebench.judges.asr.paraformer import ParaformerJudge
from sebench.judges.asr.whisper.recogniser import WhisperJudge
from sebench.judges.emotion import EmotionJudge
from sebench.judges.judge import Judge
from sebench.judges.prosody.level import LevelJudge
from sebench.judges.prosody.pitch import PitchJudge
from sebench.judges.prosody.timing import TimingJudge
from sebench.judges.sound.judge import SoundJudge
from sebench.judges.speaker import SpeakerJudge

_LISTED: list[type[Judge]] = [
    WhisperJudge,
    ParaformerJudge,
    ActivityJudge,
    CopyJudge,
    TimingJudge,
    PitchJudge,
    LevelJudge,
    SoundJudge,
    SpeakerJudge,
    DnsmosJudge,
    ReverbJudge,
    TaggerJudge,
    EmotionJudge,
    UtmosJudge,
    StoiJudge,
    PesqJudge,
]

JUDGES = {judge.kind: judge for judge in _LISTED}
ROLES = tuple(dict.fromkeys(role for judge in _LISTED for role in judge.roles))
DIAGNOSTIC_ROLES = tuple(role for judge in _LISTED if judge.diagnostic for role in judge.roles)
