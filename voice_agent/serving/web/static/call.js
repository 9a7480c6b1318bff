// One call, from dialling to hanging up, over whichever line the server offers.

import { Refusal } from "./api.js";
import { RoomLine } from "./room.js";
import { SocketLine } from "./socket.js";

const AGENT_WAIT_MS = 10_000;
const RECONNECT_WAIT_MS = 30_000;
const ENDINGS = ["ended", "lost", "absent", "busy", "refused"];
/** The agent sends a heartbeat each second. */
const STALL_MS = 4000;
const TYPING_MS = 10_000;

export class Call {
  #line;
  #emit;
  #patience;
  #stall;
  #state;
  #stalled = false;
  #answered = false;
  #over = false;
  #typed = [];
  #lastKey = 0;
  #agentHere = false;
  #track = null;
  #connected;

  /** `emit` gets the line's events. The last is one of `ENDINGS`. */
  constructor(server, emit) {
    this.#emit = emit;
    this.#connected = this.#dial(server.transports, server);
  }

  get label() {
    return this.#line.label;
  }

  /** Send this microphone track from now on. The call stops it when it is done with it. */
  async listenTo(track) {
    const previous = this.#track;
    this.#track = track;
    await this.#connected;
    if (this.#over) track.stop();
    else await this.#line.listenTo(track);
    previous?.stop();
  }

  /** A line typed before the agent has joined waits for it. */
  type(text) {
    if (this.#agentHere) this.#line.type(text);
    else this.#typed.push(text);
  }

  /** A blank line now and then keeps the agent from taking slow typing for silence. */
  stillTyping() {
    if (!this.#agentHere || Date.now() < this.#lastKey + TYPING_MS) return;
    this.#lastKey = Date.now();
    this.#line.type(" ");
  }

  hangUp() {
    this.#receive({ type: "ended" });
  }

  async #dial([transport, ...others], server) {
    let failed = false;
    const receive = (event) => !failed && this.#receive(event);
    this.#line = transport === "room" ? new RoomLine(receive, server) : new SocketLine(receive);
    try {
      await this.#line.connect();
    } catch (error) {
      failed = true;
      if (this.#over) return;
      // Some browsers and VPNs keep WebRTC from a server on this machine.
      if (others.length && ![401, 429].includes(error.status)) {
        this.#line.close();
        return this.#dial(others, server);
      }
      const message = error instanceof Refusal ? error.message : "The call couldn't connect. Check your network.";
      this.#receive({ type: "refused", message, status: error.status });
    }
  }

  #receive(event) {
    if (this.#over) return;
    if (event.type === "heartbeat") return this.#beat();
    if (event.type === "state") {
      this.#state = event.state;
      this.#stalled = false;
      event = this.#follow(event.state);
    }
    // A room that closes before any agent has answered was closed by a worker with no line free.
    if (event.type === "closed") event = { type: this.#answered ? "ended" : "busy" };
    if (ENDINGS.includes(event.type)) {
      this.#over = true;
      clearTimeout(this.#patience);
      clearTimeout(this.#stall);
      this.#line.close();
      this.#track?.stop();
    }
    this.#emit(event);
  }

  #beat() {
    if (this.#stalled) this.#receive({ type: "state", state: this.#state });
    clearTimeout(this.#stall);
    this.#stall = setTimeout(() => {
      if (!this.#agentHere) return;
      this.#stalled = true;
      this.#emit(this.#follow("reconnecting"));
    }, STALL_MS);
  }

  #follow(state) {
    clearTimeout(this.#patience);
    this.#agentHere = state !== "initializing" && state !== "reconnecting";
    if (this.#agentHere) {
      this.#answered = true;
      for (const text of this.#typed.splice(0)) this.type(text);
      return { type: "state", state: state === "idle" ? "listening" : state };
    }
    const giveUp = () => this.#receive({ type: this.#answered ? "lost" : "absent" });
    this.#patience = setTimeout(giveUp, state === "reconnecting" ? RECONNECT_WAIT_MS : AGENT_WAIT_MS);
    return { type: "state", state: this.#answered ? "reconnecting" : "connecting" };
  }
}
