"""What Transformers' own Whisper gives, for the `reference` benchmark."""

import numpy as np
import soundfile


def _transformers(checkpoint, threads):
    import torch
    from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

    torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    model = WhisperForConditionalGeneration.from_pretrained(
        checkpoint, dtype=torch.float32, attn_implementation="eager"
    )
    return model, WhisperFeatureExtractor(feature_size=model.config.num_mel_bins)


def readings(checkpoint, files, threads):
    """For each file, Transformers' greedy text, and the timed words of its pipeline."""
    from transformers import AutoTokenizer, pipeline

    model, extractor = _transformers(checkpoint, threads)
    tokenizer, found = AutoTokenizer.from_pretrained(checkpoint), []
    timed = pipeline("automatic-speech-recognition", model, tokenizer=tokenizer, feature_extractor=extractor)
    for path, language in files:
        samples, _rate = soundfile.read(path, dtype="float32")
        options = {"language": language, "task": "transcribe", "num_beams": 1}
        features = extractor(samples, sampling_rate=16_000, return_tensors="pt").input_features
        text = tokenizer.decode(model.generate(features, **options)[0], skip_special_tokens=True)
        tokenizer.language = {"en": "english", "zh": "chinese"}[language]  # or it parts Mandarin only at spaces
        chunks = timed(samples, return_timestamps="word", generate_kwargs=options)["chunks"]
        found.append({"text": text.strip(), "words": [[chunk["text"], *chunk["timestamp"]] for chunk in chunks]})
    return found


def forward(checkpoint, samples, tokens, out):
    """Save Transformers' log-mel, logits and cross-attention."""
    import torch

    model, extractor = _transformers(checkpoint, 1)
    mel = extractor(np.array(samples, np.float32), sampling_rate=16_000, return_tensors="pt").input_features
    result = model(mel, decoder_input_ids=torch.tensor([tokens]), output_attentions=True)
    attention = [result.cross_attentions[layer][0, head] for layer, head in model.generation_config.alignment_heads]
    np.savez(out, mel=mel[0].T.numpy(), logits=result.logits[0].numpy(), attention=torch.stack(attention).numpy())
