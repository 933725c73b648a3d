"""Whisper as a recogniser that knows what should be said, alone or in a chain of sizes."""

from functools import cached_property, partial
from threading import Lock
from typing import Literal, cast

from msgspec.structs import replace

from sebench.audio import Clip, Samples
from sebench.errors import JudgeUnavailableError, RunError
from sebench.judges.asr.activity import envelope_of
from sebench.judges.asr.chain import FIRST, LAST, has_no_slip, is_clear, is_settled, is_surely_edited
from sebench.judges.asr.self_check import transcribes_a_sentence
from sebench.judges.asr.whisper.encoder import Memory
from sebench.judges.asr.whisper.features import Floats
from sebench.judges.asr.whisper.network import Decoder, Network
from sebench.judges.asr.whisper.spelling import Speller
from sebench.judges.asr.whisper.transcription import Transcription, Wordless
from sebench.judges.asr.whisper.unspoken import without_unspoken
from sebench.judges.asr.windows import WINDOW_FRAMES, excerpt, windows
from sebench.judges.judge import Context, Examples, Finding, Judge, Model, Settings
from sebench.questions.question import Language
from sebench.questions.speech import DetectLanguage, Reading, SpokenLanguage, Transcribe


class WhisperSettings(Settings, frozen=True):
    weights: Literal["int8", "fp32"] = "int8"
    window: Literal["thinned", "full"] = "thinned"
    reading: Literal["checked", "free"] = "checked"
    chain: tuple[Literal["asr-first", "asr-last"], ...] = ()  # the roles that are asked before and after this one


class WhisperJudge(Judge):
    """With `reading = "free"` the text is plain greedy decoding's; `"checked"` leans a little to the expected text.

    With `window = "full"` the audio is heard as it is. Otherwise its level is evened and its silent ends are cut.
    """

    kind = "whisper"
    roles = ("asr-en", "asr-zh", FIRST, LAST)
    revision = 6
    files = ("model.safetensors", "config.json", "generation_config.json", "tokenizer.json")
    settings = WhisperSettings

    def __init__(self, model: Model) -> None:
        self._checked, self._as_is = model.settings.get("reading") != "free", model.settings.get("window") == "full"
        self.name, self._model, self._chain = model.name, model, model.settings.get("chain", ())
        self._network: Network | str | None = None  # a string says why it cannot be loaded
        self._loading = Lock()

    @property
    def network(self) -> Network:
        """Loaded when it is first needed, which in a chain may be never."""
        with self._loading:
            try:
                self._network = self._network or Network(self._model)
            except RunError as error:
                self._network = str(error)
        if isinstance(self._network, str):
            raise JudgeUnavailableError(self._network)
        return self._network

    def measure(self, question: Transcribe | DetectLanguage, context: Context, /) -> Reading | SpokenLanguage:
        clip = context.clip(question.audio)
        if isinstance(question, DetectLanguage):
            return SpokenLanguage(self.network.language(self._first_window(clip)))
        # Every judge is asked for first, so that a model that cannot be had stops all readings and not just hard ones.
        others = {role: cast(WhisperJudge, context.judge(role)) for role in self._chain}
        first = others.get(FIRST) if question.expected else None
        if question.recogniser:
            named = next((one for one in others.values() if one.name == question.recogniser), self)
            if first and first is not named and not question.rival:
                reading, _ = first.begin(clip, question)
                if has_no_slip(reading, question):
                    return reading
            return named.begin(clip, question)[0]
        witness = ""
        if first:
            reading, transcription = first.begin(clip, question)
            if is_clear(reading, question) or self._confirms(reading, transcription.wordless, clip, question):
                return _with_unbiased(reading, transcription)
            witness = reading.recogniser * is_surely_edited(reading, question)
        reading, transcription = self.begin(clip, question)
        if LAST in others and not is_settled(reading, question):
            return others[LAST].read(clip, question)
        return replace(_with_unbiased(reading, transcription), edit_heard_by=witness)

    def read(self, clip: Clip, question: Transcribe) -> Reading:
        """By this model alone."""
        return _with_unbiased(*self.begin(clip, question))

    def begin(self, clip: Clip, question: Transcribe) -> tuple[Reading, Transcription]:
        """The reading without its unbiased words, which are wasted if it is discarded; and what can add them."""
        transcription, found = self._transcription(clip, question), windows(envelope_of(clip), trim=not self._as_is)
        reading = replace(transcription.read(found, question.expected, question.rival), recogniser=self.name)
        return without_unspoken(reading, question, clip.at_16k, self._not_speech), transcription

    def layer_means(self, clip: Clip) -> Floats:
        """Of the clip's first window, as [layers, width]. Free once the clip has been read."""
        return self._first_window(clip).layer_means

    def self_check(self, role: str, examples: Examples, /) -> Finding:
        return transcribes_a_sentence(role, examples, self.read)

    @cached_property
    def _spellers(self) -> dict[Language, Speller]:
        return {"en": Speller(self.network.vocabulary, "en"), "zh": Speller(self.network.vocabulary, "zh")}

    def _confirms(self, reading: Reading, wordless: list[Wordless], clip: Clip, question: Transcribe) -> bool:
        """Whether an earlier reading is in doubt only over its wordless sound, and this model finds no speech there."""
        if not wordless or not is_clear(replace(reading, wordless_seconds=0), question):
            return False
        return not self._transcription(clip, question).finds_speech(wordless, question.expected)

    def _transcription(self, clip: Clip, question: Transcribe) -> Transcription:
        speller = self._spellers[question.language]
        return Transcription(self.network, speller, envelope_of(clip), partial(self._encode, clip), self._checked)

    def _not_speech(self, samples: Samples) -> float:
        memory = self.network.encode(excerpt(samples, range(WINDOW_FRAMES), level=True))
        no_speech, chances = Decoder(self.network, memory, "en").opening()
        return no_speech + float(chances[self._spellers["en"].caption_openers].sum())

    def _first_window(self, clip: Clip) -> Memory:
        sound = envelope_of(clip)
        found = windows(sound, trim=not self._as_is)
        return self._encode(clip, found[0] if found else range(len(sound.level)))

    def _encode(self, clip: Clip, frames: range) -> Memory:
        def encode() -> Memory:
            return self.network.encode(excerpt(clip.at_16k, frames, level=not self._as_is))

        # Only the first window is kept, since each may take 100 MB.
        is_first = [frames] == windows(envelope_of(clip), trim=not self._as_is)[:1]
        return clip.derived((self, "first window"), encode) if is_first else encode()


def _with_unbiased(reading: Reading, transcription: Transcription) -> Reading:
    unbiased = transcription.unbiased()
    return reading if unbiased == reading.words else replace(reading, unbiased=unbiased)
