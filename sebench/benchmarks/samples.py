"""A sample: a source, its words, and the edits that are asked of it."""

from typing import Any, Literal, cast, get_args

from msgspec import Struct

from sebench.benchmarks.edits import Aspect, ContentEdit, Edit, EnhancementEdit, SpeakerEdit
from sebench.questions.question import Language

Task = Literal[
    "content_editing",
    "speaker_editing",
    "emotion_editing",
    "style_editing",
    "prosody_editing",
    "paralinguistic_editing",
    "acoustic_editing",
    "compositional_editing",
    "no_editing",
]
TASKS: tuple[Task, ...] = get_args(Task)
COMPOSITIONAL: Task = "compositional_editing"
NO_EDIT: Task = "no_editing"  # a table's row that asks for nothing to change
FROM_TABLE = "from_table"  # marks the row of a flat table


def short_name(task: str) -> str:
    return "no-edit" if task == NO_EDIT else task.removesuffix("_editing")


def task_id(name: str) -> Task:
    return cast(Task, f"{name}_editing")


class Sample(Struct, frozen=True):
    sample_id: str
    task: Task
    language: Language
    audio_path: str
    transcript: str
    edits: tuple[Edit, ...]  # one for each component of a compositional row; else one, or none
    instruction: str
    row: dict[str, Any]  # in the release's shape, for breakdowns by any field
    output_paths: tuple[str, ...] = ()  # where a table says that the output is, under the outputs' folder or in full

    @property
    def key(self) -> str:
        return f"{self.task}/{self.sample_id}"

    @property
    def from_table(self) -> bool:
        return self.row.get(FROM_TABLE) is True

    @property
    def text_is_heard(self) -> bool:
        """Its table gave no text, so the transcript is the recogniser's reading of the source."""
        return self.from_table and "text_from" in self.row

    def edit[E: Edit](self, kind: type[E]) -> E | None:
        return next((edit for edit in self.edits if isinstance(edit, kind)), None)

    def keeps(self, aspect: Aspect) -> bool:
        return not any(aspect in edit.changes for edit in self.edits)

    @property
    def content(self) -> ContentEdit | None:
        return self.edit(ContentEdit)

    @property
    def expected_text(self) -> str:
        """What a right output says, as raw corpus text."""
        return content.transcript_target if (content := self.content) else self.transcript

    @property
    def reference_path(self) -> str | None:
        """The voice to convert to."""
        return edit.reference_path if (edit := self.edit(SpeakerEdit)) else None

    @property
    def clean_path(self) -> str | None:
        return edit.clean_path if (edit := self.edit(EnhancementEdit)) else None

    def audio_paths(self, diagnostics: bool) -> tuple[str, str | None, str | None]:
        """The source, the reference and the clean recording, as far as scoring reads them."""
        return self.audio_path, self.reference_path, self.clean_path if diagnostics else None
