from tests.voice_agent.serving.browser.product import eventually
from voice_agent.errors import VoiceRagError
from voice_agent.serving.worker.supervisor import QUICK_DEATHS, Supervisor


class Doomed:
    """A child that dies as soon as it is launched."""

    launches, stopped = 1, False

    def launch(self):
        self.launches += 1

    def check(self):
        raise VoiceRagError("It ran out of memory")

    def stop(self):
        self.stopped = True


def test_a_child_that_keeps_dying_is_reported_and_left_off(capsys):
    child = Doomed()
    with Supervisor(child, look_seconds=0) as supervisor:
        eventually(lambda: supervisor.given_up)
    assert (child.launches, child.stopped) == (QUICK_DEATHS, True)
    reports = capsys.readouterr().err.splitlines()
    assert reports[0] == "It ran out of memory. Starting it again."
    assert reports[-1] == "It ran out of memory. It keeps stopping, so it is left off."
