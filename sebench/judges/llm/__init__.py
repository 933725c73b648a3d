"""The language-model judge of emotion, style and paralinguistic events."""
