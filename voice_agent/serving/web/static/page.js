// The controls of the page and of the widget, and what each event of a call does to them.

import { BUSY, request } from "./api.js";
import { Call } from "./call.js";
import { keepFocus } from "./focus.js";
import { isWidget, tellSite } from "./frame.js";
import { dress } from "./look.js";
import { Meter } from "./meter.js";
import { explainTrouble, fillList, openStream } from "./microphone.js";
import { Transcript } from "./transcript.js";

const STATES = {
  ready: "Ready",
  connecting: "Connecting…",
  reconnecting: "Reconnecting…",
  listening: "Listening",
  thinking: "Thinking",
  speaking: "Speaking",
};
const REFRESH_MS = 5000;
const NOT_RATED = "Your rating wasn't saved.";

const $ = (id) => document.getElementById(id);
const main = document.querySelector("main");
const transcript = new Transcript($("transcript"), { rate, ask });
const restoreFocus = keepFocus(["key", "question", "call", "notice-action"]);
let server, call, meter, microphone, staff;
/** Whether the caller chose to talk. Trying again must not open a microphone that they left shut. */
let wantsToTalk = false;

async function load() {
  try {
    await refresh();
  } catch (error) {
    return notify(error.message, "Try again", load);
  }
  if (!$("unlock").hidden) return;
  notify();
  show(call ? undefined : "ready");
  if (isWidget && document.hasFocus()) restoreFocus();
  if (!call && transcript.unsent.length) notify("Your question has not been sent yet.", "Send it", retry);
}

/** The documents, the playbook and the access key can all change under an open tab. */
async function refresh() {
  const before = server;
  try {
    server = await request("api/page");
  } catch (error) {
    if (error.status !== 401) throw error;
    return call || lock(true);
  }
  const chosen = new URLSearchParams(location.search).get("transport");
  if (server.transports.includes(chosen)) server.transports = [chosen];
  dress(server.look);
  $("kept").textContent = server.kept;
  $("sample").hidden = !server.sample;
  if (String(before?.suggestions) !== String(server.suggestions)) {
    const button = (textContent) => Object.assign(document.createElement("button"), { textContent, onclick: () => ask(textContent) });
    $("suggestions").replaceChildren(...server.suggestions.slice(0, isWidget ? 3 : 4).map(button));
  }
  if ($("dock").hidden) lock(false);
  const visitor = server.traces && (await request("desk/api/visitor").catch(() => null));
  $("transcript").classList.toggle("traced", Boolean(visitor?.is_staff));
}

function lock(locked) {
  const wasOpen = $("unlock").hidden;
  $("unlock").hidden = !locked;
  $("dock").hidden = $("kept").hidden = $("transcript").hidden = locked;
  $("welcome").hidden = $("suggestions").hidden = locked || $("transcript").hasChildNodes();
  if (locked && wasOpen) {
    notify();
    $("key").focus();
  }
}

function notify(message, action, onclick) {
  $("notice").hidden = !message;
  $("notice-text").textContent = message ?? "";
  Object.assign($("notice-action"), { hidden: !action, textContent: action, onclick });
}

function describe(state) {
  if (state === "listening" && !microphone?.enabled) return microphone ? "Muted" : "Mic off";
  return state === "listening" && staff ? `With ${staff}` : STATES[state];
}

function show(state = document.body.dataset.state) {
  document.body.dataset.state = state;
  $("state").textContent = describe(state);
  $("call").classList.toggle("active", Boolean(call));
  $("call").querySelector("span").textContent = call ? "Hang up" : "Start call";
  $("mute").hidden = !call;
  $("mute").ariaPressed = String(!microphone?.enabled);
  $("microphones").hidden = !microphone || $("microphones").length < 2 || state.endsWith("connecting");
  $("transport").hidden = isWidget || !call || state === "connecting";
  $("transport").textContent = call?.label;
  tellSite(call ? "in-call" : "idle");
}

function dial({ talking }) {
  notify();
  wantsToTalk = talking;
  meter = new Meter($("meter"), () => (staff || document.body.dataset.state === "speaking" ? "agent" : "caller"));
  call = new Call(server, receive);
  for (const text of transcript.resend()) call.type(text);
  show("connecting");
  if (talking) openMicrophone();
}

function retry() {
  dial({ talking: wantsToTalk });
}

function ask(text) {
  notify();
  if (!call) dial({ talking: false });
  transcript.typed(text, { awaitsAnswer: !staff });
  $("welcome").hidden = $("suggestions").hidden = true;
  main.scrollTop = main.scrollHeight;
  call.type(text);
}

async function openMicrophone(id) {
  const asking = call;
  wantsToTalk = true;
  try {
    const stream = await openStream(id);
    const [track] = stream.getAudioTracks();
    if (call !== asking) return track.stop();
    track.enabled = microphone?.enabled ?? true;
    // Unplugged: move to the system's default.
    track.onended = () => openMicrophone();
    microphone = track;
    meter.follow("caller", stream);
    notify();
    await Promise.all([call.listenTo(track), fillList($("microphones"), track)]);
  } catch (error) {
    if (call !== asking) return;
    if (microphone?.readyState === "ended") microphone = null;
    notify(explainTrouble(error), "Try again", () => openMicrophone());
    $("question").focus();
  }
  show();
}

async function rate(id, positive) {
  try {
    await request(`api/${isWidget ? "turns" : "traces"}/${id}/feedback`, JSON.stringify({ positive }));
  } catch (error) {
    notify(`${NOT_RATED} ${error.message}`, "Dismiss", () => notify());
    return false;
  }
  if ($("notice-text").textContent.startsWith(NOT_RATED)) notify();
  return true;
}

/** With a `message`, the call failed, and what was typed is kept for the next one. */
function finish(message, action = "Try again") {
  meter.close();
  call = microphone = staff = null;
  transcript.endCall({ keepsUnsent: message !== undefined });
  notify(message, action, retry);
  show("ready");
}

const withPhone = (message) => (server.look.phone ? `${message} You can also phone ${server.look.phone}.` : message);

const ON = {
  state: ({ state }) => show(state),
  voice: ({ stream }) => meter.follow("agent", stream),
  line(line) {
    transcript.line(line);
    $("welcome").hidden = true;
    if (line.role === "user") $("suggestions").hidden = true;
    // A screen reader gets each of the agent's lines once, whole, and not word by word.
    else if (line.final) $("announcer").textContent = line.text;
  },
  answering: (turn) => transcript.turn(turn),
  answered: (turn) => transcript.turn(turn),
  staffjoined({ name }) {
    staff = name;
    transcript.divide(`${name} joined`);
    if (!microphone) notify(`Turn on your microphone to talk to ${name}.`, "Turn on", () => openMicrophone());
    show();
  },
  ended: () => finish(),
  lost: () => finish("The connection was lost.", "Call again"),
  busy: () => finish(withPhone(BUSY)),
  absent: () => finish(withPhone(isWidget ? "Nobody answered." : "No agent answered. Its worker may not be running.")),
  refused({ message, status }) {
    finish(withPhone(message));
    if (status === 401) lock(true);
  },
};

function receive(event) {
  const following = main.scrollHeight - main.scrollTop - main.clientHeight < 80;
  ON[event.type]?.(event);
  if (following) main.scrollTop = main.scrollHeight;
}

// The second half of a double click would undo the first, or land on the button that has just appeared.
$("call").onclick = ({ detail }) => detail > 1 || (call ? call.hangUp() : dial({ talking: true }));
$("mute").onclick = ({ detail }) => {
  if (detail > 1 && document.body.dataset.state === "connecting") return;
  if (microphone) microphone.enabled = !microphone.enabled;
  else openMicrophone();
  show();
};
$("microphones").onchange = ({ target }) => openMicrophone(target.value);
$("question").oninput = () => call?.stillTyping();
$("compose").onsubmit = (event) => {
  event.preventDefault();
  const text = $("question").value.trim();
  $("question").value = "";
  if (text) ask(text);
};
$("unlock").onsubmit = (event) => {
  event.preventDefault();
  request("unlock", $("key").value).then(load, (error) => notify(error.message));
};
// When a notice or a phone's keyboard takes room, the latest lines stay in view.
let height = 0;
new ResizeObserver(() => {
  if ($("welcome").hidden) main.scrollTop += Math.max(0, height - main.clientHeight);
  height = main.clientHeight;
}).observe(main);
navigator.mediaDevices?.addEventListener("devicechange", () => fillList($("microphones"), microphone).then(() => show()));
if (!isWidget) setInterval(() => document.hidden || $("dock").hidden || refresh().catch(() => {}), REFRESH_MS);
load();
