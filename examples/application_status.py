"""An extra tool. Run any command with VOICE_RAG_EXTENSIONS=examples/application_status.py."""

from livekit.agents import ToolError, function_tool

from voice_agent.api import Extensions

APPLICATIONS = {"4417": "Approved for $312,500 at 6.125%. Closing is on March 12."}


@function_tool
async def look_up_application(reference: str) -> str:
    """Look up the caller's mortgage application.

    Args:
        reference: The application's reference number, in digits.
    """
    # A real tool must first establish who is calling.
    if reference not in APPLICATIONS:
        raise ToolError("There is no application with that reference.")
    return APPLICATIONS[reference]


extensions = Extensions(tools=[look_up_application])
