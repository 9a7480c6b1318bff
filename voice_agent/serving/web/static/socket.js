// A call over the page's own WebSocket: PCM each way, typed lines out, events in.

import { Refusal, request, UNREACHABLE } from "./api.js";

const AGENT_RATE = 24000;
const CUSHION_SECONDS = 0.04;
const CONNECT_MS = 10_000;
const TRY_AGAIN_LATER = 1013;

export class SocketLine {
  label = "WebSocket";
  // Two contexts, since Firefox reads a microphone only at the device's own rate.
  #input = new AudioContext();
  #output = new AudioContext({ sampleRate: AGENT_RATE });
  #tap = this.#output.createMediaStreamDestination();
  #playedUntil = 0;
  #queued = new Set();
  #emit;
  #socket;
  #capture;
  #source;

  constructor(emit) {
    this.#emit = emit;
  }

  async connect() {
    const path = `api/call?rate=${this.#input.sampleRate}&heartbeat`;
    const url = new URL(path, location.href);
    url.protocol = url.protocol.replace("http", "ws");
    const socket = (this.#socket = new WebSocket(url));
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => (typeof data === "string" ? this.#receive(JSON.parse(data)) : this.#play(data));
    await new Promise((resolve, reject) => {
      socket.onopen = resolve;
      // A browser hides why a WebSocket was refused, so we ask again with a plain request.
      socket.onclose = () => request(path).catch(reject);
      setTimeout(() => reject(new Refusal(UNREACHABLE)), CONNECT_MS);
    });
    socket.onclose = ({ code }) => this.#emit({ type: code === TRY_AGAIN_LATER ? "busy" : "lost" });
    this.#emit({ type: "state", state: "initializing" });
    this.#emit({ type: "voice", stream: this.#tap.stream });

    await this.#input.audioWorklet.addModule("static/capture.js");
    this.#capture = new AudioWorkletNode(this.#input, "capture", { channelCount: 1, channelCountMode: "explicit" });
    this.#capture.port.onmessage = ({ data }) => socket.readyState === WebSocket.OPEN && socket.send(data);
    this.#capture.connect(this.#input.destination);
  }

  listenTo(track) {
    this.#source?.disconnect();
    this.#source = this.#input.createMediaStreamSource(new MediaStream([track]));
    this.#source.connect(this.#capture);
  }

  type(text) {
    this.#socket.send(text);
  }

  close() {
    this.#socket?.close();
    this.#input.close();
    // The last words of a goodbye are still queued.
    setTimeout(() => this.#output.close(), 200);
  }

  #receive(event) {
    if (event.type !== "hush") return this.#emit(event);
    for (const node of this.#queued) node.stop();
    this.#playedUntil = 0;
  }

  #play(bytes) {
    const samples = Float32Array.from(new Int16Array(bytes), (sample) => sample / 32768);
    const buffer = new AudioBuffer({ length: samples.length, sampleRate: AGENT_RATE });
    buffer.copyToChannel(samples, 0);
    const node = new AudioBufferSourceNode(this.#output, { buffer });
    node.connect(this.#output.destination);
    node.connect(this.#tap);
    const now = this.#output.currentTime;
    if (this.#playedUntil < now) this.#playedUntil = now + CUSHION_SECONDS;
    this.#queued.add(node);
    node.onended = () => this.#queued.delete(node);
    node.start(this.#playedUntil);
    this.#playedUntil += buffer.duration;
  }
}
