// The page's controls, and what each event of a call does to them.

import { request } from "./api.js";
import { Call } from "./call.js";
import { Meter } from "./meter.js";
import { Transcript } from "./transcript.js";

const STATES = {
  ready: "Ready",
  connecting: "Connecting…",
  reconnecting: "Reconnecting…",
  listening: "Listening",
  thinking: "Thinking",
  speaking: "Speaking",
};
const MICROPHONE_TROUBLE = {
  NotAllowedError: "The microphone is blocked. Allow it in your browser's site settings, or type your question.",
  NotFoundError: "No microphone was found. Plug one in, or type your question.",
  TypeError: "Browsers offer the microphone only over HTTPS or on localhost. You can still type your question.",
};

const $ = (id) => document.getElementById(id);
const main = document.querySelector("main");
const transcript = new Transcript($("transcript"), rate);
let server, call, meter, microphone;

async function load() {
  notify();
  try {
    server = await request("api/page");
  } catch (error) {
    return error.status === 401 ? lock(true) : notify(error.message, "Try again", load);
  }
  const chosen = new URLSearchParams(location.search).get("transport");
  if (server.transports.includes(chosen)) server.transports = [chosen];
  lock(false);
  $("sample").hidden = !server.sample;
  $("transcript").classList.toggle("untraced", !server.traces);
  $("suggestions").replaceChildren(
    ...server.suggestions.slice(0, 4).map((textContent) => {
      const onclick = () => (ask(textContent), $("call").focus());
      return Object.assign(document.createElement("button"), { textContent, onclick });
    }),
  );
  show("ready");
}

function lock(locked) {
  $("unlock").hidden = !locked;
  $("dock").hidden = $("transcript").hidden = locked;
  $("welcome").hidden = $("suggestions").hidden = locked || $("transcript").hasChildNodes();
  if (locked) $("key").focus();
}

function notify(message, action, onclick) {
  $("notice").hidden = !message;
  $("notice-text").textContent = message ?? "";
  Object.assign($("notice-action"), { hidden: !action, textContent: action, onclick });
}

function show(state = document.body.dataset.state) {
  const muted = !microphone?.enabled;
  document.body.dataset.state = state;
  $("state").textContent = state === "listening" && muted ? (microphone ? "Muted" : "Mic off") : STATES[state];
  $("call").classList.toggle("active", Boolean(call));
  $("call").querySelector("span").textContent = call ? "Hang up" : "Start call";
  $("mute").hidden = !call;
  $("mute").ariaPressed = String(muted);
  $("microphones").hidden = !microphone || $("microphones").length < 2 || state.endsWith("connecting");
  $("transport").hidden = !call || state === "connecting";
  $("transport").textContent = call?.label;
}

function dial() {
  meter = new Meter($("meter"), () => (document.body.dataset.state === "speaking" ? "agent" : "caller"));
  call = new Call(server, receive);
  show("connecting");
}

function talk() {
  notify();
  dial();
  openMicrophone();
}

function ask(text) {
  notify();
  if (!call) dial();
  receive({ type: "line", id: Symbol(), role: "user", text, final: true });
  main.scrollTop = main.scrollHeight;
  call.type(text);
}

async function openMicrophone(id) {
  const asking = call;
  try {
    const deviceId = id && { exact: id };
    const audio = { deviceId, echoCancellation: true, noiseSuppression: true, autoGainControl: true };
    const stream = await navigator.mediaDevices.getUserMedia({ audio });
    const [track] = stream.getAudioTracks();
    if (call !== asking) return track.stop();
    track.enabled = microphone?.enabled ?? true;
    // Unplugged: move to the system's default.
    track.onended = () => openMicrophone();
    microphone = track;
    meter.follow("caller", stream);
    notify();
    await Promise.all([call.listenTo(track), listMicrophones()]);
  } catch (error) {
    if (call !== asking) return;
    if (microphone?.readyState === "ended") microphone = null;
    const busy = "The microphone couldn't be opened. Close other programs that use it, or type your question.";
    notify(MICROPHONE_TROUBLE[error.name] ?? busy, "Try again", () => openMicrophone());
    $("question").focus();
  }
  show();
}

async function listMicrophones() {
  const devices = (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "audioinput");
  $("microphones").replaceChildren(...devices.map(({ label, deviceId }) => new Option(label, deviceId)));
  $("microphones").value = microphone?.getSettings().deviceId;
  show();
}

async function rate(traceId, positive) {
  try {
    await request(`api/traces/${traceId}/feedback`, JSON.stringify({ positive }));
    return true;
  } catch (error) {
    notify(`Your rating wasn't saved. ${error.message}`, "Dismiss", () => notify());
    return false;
  }
}

function finish(message, action) {
  meter.close();
  call = microphone = null;
  transcript.divide("Call ended");
  notify(message, action, talk);
  show("ready");
}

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
  ended: () => finish(),
  lost: () => finish("The connection was lost.", "Call again"),
  absent: () => finish("No agent answered. It may be busy, or its worker may not be running.", "Try again"),
  refused({ message, status }) {
    finish(message, "Try again");
    if (status === 401) load();
  },
};

function receive(event) {
  const following = main.scrollHeight - main.scrollTop - main.clientHeight < 80;
  ON[event.type]?.(event);
  if (following) main.scrollTop = main.scrollHeight;
}

$("call").onclick = () => (call ? call.hangUp() : talk());
$("mute").onclick = () => {
  if (microphone) microphone.enabled = !microphone.enabled;
  else openMicrophone();
  show();
};
$("microphones").onchange = ({ target }) => openMicrophone(target.value);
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
navigator.mediaDevices?.addEventListener("devicechange", listMicrophones);
load();
