"""Gemini, or a proxy of it, through google-genai."""

from typing import Any

import httpx2
from google import genai
from google.genai import errors, types

from sebench.judges.llm.endpoint import Endpoint
from sebench.judges.llm.exchange import Reply, connect, from_status, from_transport


class Gemini:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        options = types.HttpOptions(
            base_url=endpoint.url,
            api_version="v1beta",  # what this benchmark's proxies serve
            timeout=round(endpoint.timeout * 1000),
            httpx_client=connect(endpoint),
        )
        # The connection adds the key, so the SDK has none to log.
        self._client = genai.Client(vertexai=False, api_key="unused", http_options=options)

    def send(self, prompt: str, wav_base64: str, schema: dict[str, Any]) -> Reply:
        # The SDK would encode the audio as URL-safe base64, which a proxy need not accept.
        parts = [{"text": prompt}, {"inlineData": {"mimeType": "audio/wav", "data": wav_base64}}]
        config = types.GenerateContentConfig(
            temperature=0,
            response_mime_type="application/json",
            response_json_schema=schema,
            store=False if self._endpoint.ask_not_to_store else None,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
            http_options=types.HttpOptions(extra_body={"contents": [{"role": "user", "parts": parts}]}),
        )
        try:
            response = self._client.models.generate_content(model=self._endpoint.model, contents=prompt, config=config)
        except errors.APIError as error:
            retry_after = error.response.headers.get("retry-after")
            raise from_status(self._endpoint, error.code, error.message or "", str(error), retry_after) from None
        except httpx2.TransportError as error:
            raise from_transport(self._endpoint, error) from None
        usage = response.usage_metadata or types.GenerateContentResponseUsageMetadata()
        output_tokens = (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
        text = "".join(part.text for part in response.parts or () if part.text and not part.thought)
        return Reply(text, response.model_version, usage.prompt_token_count or 0, output_tokens, _ended_by(response))


def _ended_by(response: types.GenerateContentResponse) -> str | None:
    if response.prompt_feedback and response.prompt_feedback.block_reason:
        return str(response.prompt_feedback.block_reason.value)
    reason = response.candidates[0].finish_reason if response.candidates else None
    return None if reason in (None, types.FinishReason.STOP) else str(reason.value)
