"""The language-model judge of emotion, style and paralinguistic events. Start at `language_model`.

Asking: `endpoint` (where), `prompts` and `replies` (what), `request` (once), `calls` (many, with retries).
Keeping: `judgments` (their names and files), `store` (the user's own), `choice` (whose a run uses).
Telling the user: `notes`.
"""
