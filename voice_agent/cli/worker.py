"""`voice-rag start` and `voice-rag dev`."""


def start() -> None:
    """Run the LiveKit worker. SIGTERM lets its calls finish."""
    _run(debug=False)


def dev() -> None:
    """Run the LiveKit worker with debug logs."""
    _run(debug=True)


def _run(*, debug: bool) -> None:
    from voice_agent.serving.worker.stopping import exiting_on_signals

    with exiting_on_signals():
        from voice_agent.serving.worker.run import run_worker
        from voice_agent.settings import load_settings

        run_worker(load_settings(), debug=debug)
