from tests.voice_agent.call.line import POINTS


async def test_typing_buys_minutes_and_a_blank_line_is_a_sign_of_life(dial, runtime_for):
    line = await dial(runtime_for(), typed=True)
    before = line.call.last_heard
    line.call.type(" ")
    assert line.call.last_heard > before and line.call.idle_timeout == 30
    assert (await line.type(POINTS)).number == 1
    assert line.call.idle_timeout == 150
