// The caller's microphone, and the list from which they pick another.

const TROUBLE = {
  NotAllowedError: "The microphone is blocked. Allow it in your browser's site settings, or type your question.",
  NotFoundError: "No microphone was found. Plug one in, or type your question.",
  TypeError: "Browsers offer the microphone only over HTTPS or on localhost. You can still type your question.",
};
const IN_USE = "The microphone couldn't be opened. Close other programs that use it, or type your question.";

export const explainTrouble = (error) => TROUBLE[error.name] ?? IN_USE;

/** The stream of the microphone `id`, or of the system's default. */
export function openStream(id) {
  const deviceId = id && { exact: id };
  const audio = { deviceId, echoCancellation: true, noiseSuppression: true, autoGainControl: true };
  return navigator.mediaDevices.getUserMedia({ audio });
}

export async function fillList(select, track) {
  const devices = (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "audioinput");
  select.replaceChildren(...devices.map(({ label, deviceId }) => new Option(label, deviceId)));
  select.value = track?.getSettings().deviceId;
}
