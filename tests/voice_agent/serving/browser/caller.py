"""A caller at the page, in headless Chromium with a WAV file for a microphone."""

import wave
from contextlib import contextmanager

import onnxruntime
from playwright.sync_api import expect, sync_playwright

from tests.programs import require
from tests.voice_agent.serving.browser.product import PATIENCE
from voice_agent.audio.frames import SPEECH_RATE
from voice_agent.providers.piper import Piper

# Even headless, each window would draw these in a process of their own, for over a second of processor time.
UNSEEN_TOOLBAR = (
    "InitialWebUI,PreloadTopChromeWebUI,WebUIReloadButton,"
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup"
)
LOOPBACK_ONLY = [
    "--disable-background-networking",
    f"--disable-features=WebRtcHideLocalIpsWithMdns,MediaRouter,{UNSEEN_TOOLBAR}",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
]
# The meter draws the audio that the browser has really received.
AGENT_AUDIBLE = """(state = "speaking") => document.body.dataset.state === state &&
    [...document.querySelectorAll("#meter i")].some((bar) => bar.style.getPropertyValue("--level") > 0.3)"""


@contextmanager
def chromium(folder, question, lead_seconds=1):
    """A browser whose microphone says `question` every quarter of a minute."""
    program = require("chromium", "chromium-browser", "google-chrome")
    onnxruntime.set_seed(0)  # Piper then says it the same way on every run.
    recording = folder / "microphone.wav"
    with wave.open(str(recording), "wb") as wav:
        wav.setparams((1, 2, SPEECH_RATE, 0, "NONE", ""))
        second = bytes(2 * SPEECH_RATE)
        wav.writeframes(second * lead_seconds + Piper("en_US-ljspeech-medium").speak(question) + second * 12)
    microphone = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={recording}"]
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=LOOPBACK_ONLY + microphone)


class Caller:
    def __init__(self, browser, url, permissions=("microphone",), widget=None, **options):
        """`widget` is the name of the button that opens it, on a site that shows one."""
        self.page = browser.new_context(permissions=permissions, **options).new_page()
        self.page.set_default_timeout(PATIENCE * 1000)
        self.errors, self.requests = [], []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(url)
        self.view = self.page
        if widget:
            self.page.get_by_role("button", name=widget).press("Enter")
            self.view = self.page.wait_for_selector("iframe").content_frame()
        self.transcript = self.view.get_by_role("log")
        self.state = self.view.get_by_role("status")
        self.notice = self.view.get_by_role("alert")

    def press(self, name):
        self.view.get_by_role("button", name=name, exact=True).click()

    def type(self, text):
        self.view.get_by_label("Type a question").fill(text)
        self.page.keyboard.press("Enter")

    def hear(self, state="speaking"):
        self.view.wait_for_function(AGENT_AUDIBLE, arg=state, polling=20)

    def answer(self, words=""):
        """The first answer that holds `words`, once it has begun."""
        answers = self.transcript.locator(".assistant:has(.turn)")
        answer = answers.filter(has=self.view.locator(".words", has_text=words)).first
        expect(answer).to_be_visible()
        return answer

    def leave(self):
        self.page.context.close()
