"""`voice-rag doctor` and `voice-rag prepare`."""

import typer

_MARKS = {"ok": ("ok", "green"), "warning": ("note", "yellow"), "failed": ("FAIL", "red")}


def doctor() -> None:
    """Check each part of the set-up, and say how to mend what is wrong."""
    from voice_agent.cli.diagnosis import diagnose
    from voice_agent.cli.display import printable, quiet_logs
    from voice_agent.settings import load_settings

    quiet_logs()
    healthy = True
    for finding in diagnose(load_settings()):
        mark, colour = _MARKS[finding.verdict]
        typer.echo(f"{typer.style(mark.ljust(5), fg=colour)} {finding.part:<16}{printable(finding.detail)}")
        healthy &= finding.verdict != "failed"
    if not healthy:
        raise typer.Exit(1)


def prepare() -> None:
    """Fetch and convert every embedded model, so that voice-rag then works offline."""
    from voice_agent.cli.diagnosis import check_embedded_models
    from voice_agent.settings import load_settings

    typer.echo(f"Ready: {check_embedded_models(load_settings())}")
