// The transcript, with each answer's topics, timing and rating. Text from outside is only ever set as text.

import { copy, make } from "./elements.js";
import { showSources } from "./sources.js";

const STAGES = { transcript: "Hearing", search: "Search", llm: "Answer", speech: "Voice" };

const duration = (ms) => (ms < 999.5 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(2)} s`);
const wordsOf = (line) => line.querySelector(".words").textContent;
const mark = (line, note) => (line.querySelector(".mark").textContent = note);

export class Transcript {
  #log;
  #actions;
  #lines = new Map();
  #turns = new Map();
  /** An answer whose sources came before its words. */
  #wordless = null;
  /** Typed lines that no answer has begun for, oldest first. */
  #awaiting = [];
  /** Typed lines whose call failed before they were answered. */
  unsent = [];

  /** `actions.rate(id, positive)` resolves to whether the rating was kept. `actions.ask(text)` types a line. */
  constructor(log, actions) {
    this.#log = log;
    this.#actions = actions;
  }

  typed(text, { awaitsAnswer }) {
    const line = this.#add("user");
    line.querySelector(".words").textContent = text;
    if (awaitsAnswer) this.#awaiting.push(line);
  }

  /** The unsent lines' words, for a new call. */
  resend() {
    this.#awaiting = this.unsent.splice(0);
    return this.#awaiting.map((line) => (mark(line, ""), wordsOf(line)));
  }

  line({ id, role, text, final }) {
    if (!this.#lines.has(id)) {
      if (!text.trim()) return;
      this.#lines.set(id, (role === "assistant" && this.#wordless) || this.#add(role));
      if (role === "assistant") this.#wordless = null;
    }
    const line = this.#lines.get(id);
    line.classList.toggle("interim", !final);
    if (!line.classList.contains("finished")) line.querySelector(".words").textContent = text;
    if (role === "user") line.hidden = !text.trim();
  }

  turn(turn) {
    const id = turn.trace_id ?? turn.id;
    const finished = turn.type === "answered";
    if (!this.#turns.has(id)) {
      const question = this.#settle(turn.transcript);
      if (finished && !turn.answer) return question && mark(question, "Not answered");
      this.#turns.set(id, this.#lineFor(id, turn.answer));
    }
    const line = this.#turns.get(id);
    showSources(line.querySelector(".sources"), { ...turn, passages: turn.status === "answered" ? turn.passages : [] });
    showTiming(line.querySelector(".timing"), turn);
    this.#offer(line, turn.status === "offered" ? turn.topics : []);
    if (!finished) return;
    line.querySelector(".words").textContent = turn.answer;
    this.#finish(line, turn.interrupted);
  }

  divide(text) {
    if (this.#log.querySelector(":scope > .line:last-child")) {
      this.#log.append(make("p", { className: "divider", textContent: text }));
    }
  }

  endCall({ keepsUnsent }) {
    for (const line of this.#turns.values()) {
      if (!line.classList.contains("finished")) this.#finish(line, true);
    }
    for (const line of this.#awaiting) mark(line, keepsUnsent ? "Not sent" : "Not answered");
    if (keepsUnsent) this.unsent = this.#awaiting;
    this.#awaiting = [];
    this.#withdrawOffers();
    if (this.#lines.size) this.divide("Call ended");
    this.#lines.clear();
    this.#turns.clear();
  }

  #add(role) {
    const line = copy("line");
    line.classList.add(role);
    line.querySelector("h2").textContent = role === "user" ? "You" : "Agent";
    if (role === "user") this.#withdrawOffers();
    this.#log.append(line);
    return line;
  }

  /** The typed line that a turn took up, if any. Those typed before it were passed over. */
  #settle(words) {
    const place = this.#awaiting.findIndex((line) => wordsOf(line) === words);
    const settled = this.#awaiting.splice(0, place + 1);
    for (const line of settled.slice(0, -1)) mark(line, "Not answered");
    return settled.at(-1);
  }

  #finish(line, interrupted) {
    if (this.#wordless === line) this.#wordless = null;
    line.querySelector(".actions").hidden = false;
    line.classList.add("finished");
    line.classList.toggle("interrupted", interrupted);
    mark(line, interrupted ? "(interrupted)" : "");
  }

  #offer(line, topics) {
    const offers = line.querySelector(".topics");
    if (offers.hasChildNodes() || this.#awaiting.length || line.nextElementSibling) return;
    const button = (topic) => make("button", { type: "button", textContent: topic, onclick: () => this.#actions.ask(topic) });
    offers.append(...topics.map(button));
  }

  /** An offer stands only until the caller's next words. */
  #withdrawOffers() {
    for (const button of this.#log.querySelectorAll(".topics button")) button.remove();
  }

  /** A turn and its words travel apart, so either may come first. Other words that are over are a greeting. */
  #lineFor(id, answer) {
    let line = this.#log.querySelector(":scope > .user + .assistant:last-child:not(:has(.turn))");
    const same = line && (line.matches(".interim") || wordsOf(line).trim() === answer);
    if (!same) line = this.#wordless = this.#add("assistant");
    line.append(copy("turn"));
    if (this.#log.matches(".traced")) line.querySelector(".trace").href = `desk/api/trace-link/${id}`;
    else line.querySelector(".trace").remove();
    const thumbs = line.querySelectorAll(".thumb");
    for (const thumb of thumbs) {
      thumb.onclick = async () => {
        if (thumb.ariaPressed === "true" || !(await this.#actions.rate(id, thumb.matches(".up")))) return;
        for (const other of thumbs) other.ariaPressed = String(other === thumb);
      };
    }
    return line;
  }
}

function showTiming(timing, { timings_ms: ms = {}, reused }) {
  timing.hidden = !("first_audio" in ms);
  if (timing.hidden) return;
  timing.querySelector(".total").textContent = `${reused ? "Reused" : "Replied"} in ${duration(ms.first_audio)}`;
  const [bar, legend] = [timing.querySelector(".stages"), timing.querySelector(".legend")];
  bar.replaceChildren();
  legend.replaceChildren();
  for (const [stage, name] of Object.entries(STAGES).filter(([stage]) => stage in ms)) {
    const part = bar.appendChild(make("i"));
    const entry = legend.appendChild(make("li", { textContent: `${name} ${duration(ms[stage])}` }));
    part.style.flexGrow = ms[stage];
    part.dataset.stage = entry.dataset.stage = stage;
  }
}
