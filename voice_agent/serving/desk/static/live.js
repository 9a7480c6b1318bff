// What every view shows: the counts, callers who are waiting, trouble, and whether we take calls.

import { api, get, request } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { counted, setClock, stopwatch } from "./format.js";
import { button, toast } from "./parts.js";
import { isOnCall, onCallChange, staffName, takeCall } from "./phone.js";

const RECONNECT_MS = 2000;
const RING_MS = 3000;
const [toggle, presence, waiting, trouble] = ["available", "presence", "waiting", "trouble"].map((id) =>
  document.getElementById(id),
);
const listeners = [];
let socket = null;
let canTakeCalls = false;
let status = { waiting: [] };
let shownWaiting = "";
let shownTrouble = "";
let speaker = null;

export const onStatus = (listener) => listeners.push(listener);
const wantsCalls = () => canTakeCalls && localStorage.getItem("desk.available") === "yes";

export function connect(about) {
  canTakeCalls = about.can_take_calls;
  showPresence();
  if (socket) return;
  socket = new WebSocket(new URL(api`live`, location).href.replace(/^http/, "ws"));
  socket.onopen = announce;
  socket.onmessage = ({ data }) => show(JSON.parse(data));
  socket.onclose = () => {
    socket = null;
    show({ error: "The connection to the server is lost. Trying again…" });
    // A socket cannot say why it was refused. A request can, and asks for the key if that is why.
    const retry = (error) => error.status !== 401 && setTimeout(() => connect(about), RECONNECT_MS);
    get(api`desk`).then(retry, retry);
  };
}

/** Tells the server whether we are available, and has it send the status at once. */
export function announce() {
  if (socket?.readyState === WebSocket.OPEN) socket.send(wantsCalls() && !isOnCall() ? "available" : "away");
  showPresence();
}

function show(update) {
  status = update.error ? { waiting: [], error: update.error } : update;
  if (update.now) setClock(update.now);
  showTrouble();
  showWaiting();
  showPresence();
  if (update.error) return;
  for (const badge of document.querySelectorAll("[data-count]")) {
    const count = status[badge.dataset.count];
    badge.textContent = count > 999 ? "999+" : count || "";
  }
  for (const listener of listeners) listener(status);
}

function showTrouble() {
  const { error, webhook, playbook } = status;
  const key = JSON.stringify([error, webhook, playbook]);
  if (key === shownTrouble) return;
  shownTrouble = key;
  const retry = async () => {
    await request("POST", api`webhook/retry`);
    toast("Sending them again.");
  };
  const banner = (text, action) => h("div.banner", icon("alert"), h("p", text), action);
  const undelivered =
    webhook && `The webhook ${webhook.error}. ${counted(webhook.events, "event")} not delivered yet.`;
  fill(
    trouble,
    error && banner(error),
    playbook && banner(playbook),
    webhook && banner(undelivered, button("Send again", retry)),
  );
}

function showWaiting() {
  const count = status.waiting.length;
  document.title = count ? `(${count}) Caller waiting · Desk` : "Desk";
  const key = JSON.stringify([status.waiting, isOnCall()]);
  if (key === shownWaiting) return;
  shownWaiting = key;
  fill(waiting, !isOnCall() && status.waiting.map(waitingCaller));
  ring();
}

function waitingCaller(call) {
  return h(
    "div.banner.caller",
    h("span.emblem", icon("person")),
    h(
      "div",
      h("p", h("b", "A caller is waiting for a person"), " ", stopwatch(call.waiting_since)),
      h("p.clamp", call.summary),
    ),
    h("a.plain", { href: `#/calls/${encodeURIComponent(call.id)}` }, "Transcript"),
    call.staff_name && h("span", `${call.staff_name} is joining`),
    canTakeCalls &&
      call.joinable &&
      button("Take the call", () => takeCall(call), { style: "primary", icon: "phone", key: call.id }),
  );
}

function showPresence() {
  const name = localStorage.getItem("desk.name");
  toggle.hidden = !canTakeCalls;
  toggle.ariaChecked = wantsCalls();
  if (!canTakeCalls) presence.textContent = "Taking calls here needs a LiveKit server.";
  else if (isOnCall()) presence.textContent = "You are on a call.";
  else if (!wantsCalls()) presence.textContent = "You are away.";
  else presence.textContent = status.available ? `Callers can reach you, ${name}.` : "Connecting…";
}

/** Two soft notes. A browser allows sound only once the page has been clicked or typed in. */
function ring() {
  const unanswered = status.waiting.some((call) => !call.staff_name);
  if (!unanswered || !wantsCalls() || isOnCall() || navigator.userActivation?.hasBeenActive === false) return;
  speaker ??= new AudioContext();
  [660, 880].forEach((frequency, place) => {
    const start = speaker.currentTime + place * 0.18;
    const volume = new GainNode(speaker, { gain: 0.15 });
    volume.gain.setTargetAtTime(0, start, 0.12);
    const note = new OscillatorNode(speaker, { frequency });
    note.connect(volume).connect(speaker.destination);
    note.start(start);
    note.stop(start + 0.8);
  });
}

toggle.onclick = async () => {
  const turnOn = !wantsCalls();
  if (turnOn && !(await staffName({ confirm: true }))) return;
  localStorage.setItem("desk.available", turnOn ? "yes" : "no");
  announce();
};
onCallChange(() => {
  announce();
  showWaiting();
});
addEventListener("storage", announce);
setInterval(ring, RING_MS);
