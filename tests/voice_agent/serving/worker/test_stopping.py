import asyncio
from signal import SIGINT, SIGTERM

import pytest

from tests.voice_agent.serving.worker.test_switchboard import switchboards
from voice_agent.serving.worker.stopping import Stop
from voice_agent.serving.worker.switchboard import FAREWELL


class OpenCall:
    def __init__(self):
        self.farewell, self.over = None, asyncio.Event()

    async def hang_up(self, farewell=None):
        self.farewell = farewell
        self.over.set()


async def draining(signals, seconds):
    call, stop, switchboard = OpenCall(), Stop(), switchboards(2)[0]

    async def hold():
        switchboard.admit("room")
        with switchboard.holding(call, "room"):
            for number in signals:
                stop.note(number)
            await call.over.wait()
        switchboard.release("room")

    both = asyncio.gather(hold(), stop.drain(switchboard, seconds))
    await stop.asked.wait()
    return call, switchboard, both


async def test_sigterm_takes_no_new_call_and_lets_the_old_one_finish():
    call, switchboard, both = await draining([SIGTERM], 600)
    assert not (await asyncio.wait([both], timeout=0.2))[0]
    assert not switchboard.has_room
    await call.hang_up()
    await both
    assert call.farewell is None


@pytest.mark.parametrize(("signals", "seconds"), [([SIGINT], 600), ([SIGTERM, SIGTERM], 600), ([SIGTERM], 0)])
async def test_a_call_that_is_cut_short_hears_a_goodbye(signals, seconds):
    call, _, both = await draining(signals, seconds)
    await both
    assert call.farewell == FAREWELL
