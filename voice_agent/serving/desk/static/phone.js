// Takes a call: joins the caller's LiveKit room with this computer's microphone.

import { api, Refusal, send } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { now, stopwatch } from "./format.js";
import { ask, button, toast } from "./parts.js";

const CONNECT_MS = 10_000;
const bar = document.getElementById("on-call");
const listeners = [];
let busy = false;
let library = null;

export const isOnCall = () => busy;
export const onCallChange = (listener) => listeners.push(listener);

function setBusy(value) {
  busy = value;
  if (!busy) fill(bar);
  for (const listener of listeners) listener();
}

/** The name that the agent introduces us by, or nothing if the question is cancelled. */
export async function staffName({ confirm = false } = {}) {
  const known = localStorage.getItem("desk.name");
  if (known && !confirm) return known;
  const input = h("input", {
    value: known,
    required: true,
    maxlength: 40,
    pattern: ".*\\p{L}.*",
    autocomplete: "given-name",
  });
  const content = [
    h("p", "The agent introduces you to the caller by this name."),
    h("label.field", "Your name", input),
  ];
  if (!(await ask("Who is taking calls?", content, "Continue"))) return "";
  localStorage.setItem("desk.name", input.value.trim());
  return input.value.trim();
}

/** LiveKit's client is large, and most visits never need it. */
function loadLibrary() {
  library ??= new Promise((resolve, reject) => {
    const onerror = () => {
      library = null;
      reject(new Refusal("The server can’t be reached. Check that it is still running."));
    };
    document.head.append(
      h("script", { src: "vendor/livekit-client/livekit-client.umd.js", onload: resolve, onerror }),
    );
  });
  return library;
}

async function openMicrophone() {
  if (!navigator.mediaDevices)
    throw new Refusal("A browser allows the microphone only over HTTPS or on localhost.");
  return LivekitClient.createLocalAudioTrack().catch(() => {
    throw new Refusal("The microphone is blocked or missing. Allow it in the address bar, and try again.");
  });
}

export async function takeCall(call) {
  if (busy) throw new Refusal("Hang up your present call first.");
  const name = await staffName();
  if (!name) return;
  setBusy(true);
  fill(bar, h("div.banner.speaking", h("span.emblem", icon("phone")), h("p", "Connecting to the caller…")));
  let microphone, invite, room;
  try {
    await loadLibrary();
    // The microphone comes first, so that nobody is introduced who cannot be heard.
    microphone = await openMicrophone();
    invite = await send("POST", api`calls/${call.id}/staff`, { name });
    room = new LivekitClient.Room();
    room.on(LivekitClient.RoomEvent.TrackSubscribed, (track) => track.attach());
    await room.connect(invite.server_url, invite.participant_token, { peerConnectionTimeout: CONNECT_MS });
    await room.localParticipant.publishTrack(microphone);
  } catch (error) {
    microphone?.stop();
    room?.disconnect();
    setBusy(false);
    if (invite) await send("DELETE", api`calls/${call.id}/staff`, { name });
    throw error instanceof Refusal
      ? error
      : new Refusal("The call could not be joined. Check your connection, and try again.");
  }
  stayOnCall(call, room, microphone);
}

function stayOnCall(call, room, microphone) {
  const { DisconnectReason, RoomEvent } = LivekitClient;
  const typed = h("div.typed", { role: "log", "aria-label": "What the caller types" });
  const mute = button("Mute", toggleMute, { icon: "mic" });
  const hangUp = button("Hang up", () => room.disconnect(), { style: "danger", icon: "phone" });
  mute.ariaPressed = false;

  async function toggleMute() {
    await (microphone.isMuted ? microphone.unmute() : microphone.mute());
    mute.ariaPressed = microphone.isMuted;
  }
  function leaveIfAlone() {
    if ([...room.remoteParticipants.values()].every((participant) => participant.isAgent)) room.disconnect();
  }

  room.registerTextStreamHandler("lk.chat", async (reader) => {
    const text = await reader.readAll();
    if (text.trim()) typed.append(h("p", h("b", "Caller types: "), text));
    typed.scrollTop = typed.scrollHeight;
  });
  room.on(RoomEvent.ParticipantDisconnected, () => setTimeout(() => room.state === "connected" && leaveIfAlone()));
  room.once(RoomEvent.Disconnected, (reason) => {
    microphone.stop();
    setBusy(false);
    const ended = [DisconnectReason.CLIENT_INITIATED, DisconnectReason.ROOM_DELETED].includes(reason);
    toast(ended ? "The call has ended." : "The connection to the caller was lost.", { bad: !ended });
  });
  const about = h(
    "div",
    h("p", h("b", "You are speaking with the caller"), " ", stopwatch(now())),
    h("p.clamp", call.summary),
    typed,
  );
  fill(bar, h("div.banner.speaking", h("span.emblem", icon("phone")), about, mute, hangUp));
  location.hash = `#/calls/${encodeURIComponent(call.id)}`;
  leaveIfAlone();
}

addEventListener("beforeunload", (event) => busy && event.preventDefault());
