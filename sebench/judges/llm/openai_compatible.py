"""Any server with OpenAI's chat interface that takes audio, such as llama.cpp or vLLM."""

from typing import Any

import openai

from sebench.judges.llm.endpoint import Endpoint
from sebench.judges.llm.exchange import Reply, connect, from_status, from_transport

MAX_REPLY_TOKENS = 2_048  # a small model that loops would otherwise fill its whole context


class OpenAICompatible:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        # The connection adds the key, so the SDK has none to log.
        self._chat = openai.OpenAI(
            base_url=endpoint.url,
            api_key="unused",
            timeout=endpoint.timeout,
            max_retries=0,
            http_client=connect(endpoint),
        ).chat.completions

    def send(self, prompt: str, wav_base64: str, schema: dict[str, Any]) -> Reply:
        content: list[Any] = [
            {"type": "text", "text": prompt},
            {"type": "input_audio", "input_audio": {"data": wav_base64, "format": "wav"}},
        ]
        try:
            response = self._chat.create(
                model=self._endpoint.model,
                messages=[{"role": "user", "content": content}],
                temperature=0,
                max_tokens=MAX_REPLY_TOKENS,
                response_format={"type": "json_schema", "json_schema": {"name": "judgment", "schema": schema}},
            )
        except openai.APIStatusError as error:
            said = error.body.get("message") if isinstance(error.body, dict) else error.body
            body, retry_after = error.response.text, error.response.headers.get("retry-after")
            raise from_status(self._endpoint, error.status_code, str(said or ""), body, retry_after) from None
        except openai.APIConnectionError as error:
            raise from_transport(self._endpoint, error.__cause__ or error) from None
        choice, usage = response.choices[0], response.usage
        ended_by = None if choice.finish_reason in (None, "stop") else choice.finish_reason
        return Reply(
            (choice.message.content or "").rpartition("</think>")[2],
            _without_folder(response.model or ""),
            (usage and usage.prompt_tokens) or 0,
            (usage and usage.completion_tokens) or 0,
            "refusal" if choice.message.refusal else ended_by,
        )


def _without_folder(model: str) -> str:
    """llama.cpp names a model by its file's path, which is no business of those who read the results."""
    path = model.replace("\\", "/").rstrip("/")
    return path.rpartition("/")[2] if path.startswith(("/", ".")) or path[1:3] == ":/" else model
