"""What the page and the desk both hand to a browser."""

from urllib.parse import urlsplit

from voice_agent.runtime import Runtime

MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
"""Named here because Windows takes media types from its registry, where scripts are often plain text."""


def trace_link(runtime: Runtime, trace_id: str) -> str | None:
    """None if MLflow is not running, or traces go to another backend."""
    url, public = runtime.tracing.trace_url(trace_id), runtime.settings.mlflow_public_url
    return f"{public}/#{urlsplit(url).fragment}" if url and public else url
