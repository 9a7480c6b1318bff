"""`voice-rag start` and `voice-rag dev`."""


def start() -> None:
    """Run the LiveKit worker. SIGTERM lets its calls finish."""
    _run(debug=False)


def dev() -> None:
    """Run the LiveKit worker with debug logs."""
    _run(debug=True)


def _run(*, debug: bool) -> None:
    from voice_agent.worker.stopping import exiting_on_signals

    with exiting_on_signals():
        from voice_agent.settings import load_settings
        from voice_agent.worker.run import run_worker

        run_worker(load_settings(), debug=debug)
