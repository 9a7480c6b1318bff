// The transcript, with each answer's sources, timing and rating. Text from outside is only ever set as text.

const STAGES = { transcript: "Hearing", search: "Search", llm: "Answer", speech: "Voice" };
const SOURCES_SHOWN = 1;

const copy = (template) => document.getElementById(template).content.firstElementChild.cloneNode(true);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const duration = (ms) => (ms < 999.5 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(2)} s`);

export class Transcript {
  #log;
  #rate;
  #lines = new Map();
  #turns = new Map();
  /** An answer whose sources came before its words. */
  #wordless = null;

  /** `rate(traceId, positive)` resolves to whether the rating was kept. */
  constructor(log, rate) {
    this.#log = log;
    this.#rate = rate;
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
    const finished = turn.type === "answered";
    if (!this.#turns.has(turn.trace_id)) {
      if (finished && !turn.answer) return;
      this.#turns.set(turn.trace_id, this.#lineFor(turn));
    }
    const line = this.#turns.get(turn.trace_id);
    showSources(line.querySelector(".sources"), turn.status === "answered" ? turn.passages : []);
    showTiming(line.querySelector(".timing"), turn);
    line.querySelector(".actions").hidden = !finished;
    if (!finished) return;
    if (this.#wordless === line) this.#wordless = null;
    line.querySelector(".words").textContent = turn.answer;
    line.classList.add("finished");
    line.classList.toggle("interrupted", turn.interrupted);
  }

  divide(text) {
    this.#wordless = null;
    this.#lines.clear();
    if (this.#log.querySelector(":scope > .line:last-child")) {
      this.#log.append(make("p", { className: "divider", textContent: text }));
    }
  }

  #add(role) {
    const line = copy("line");
    line.classList.add(role);
    line.querySelector("h2").textContent = role === "user" ? "You" : "Agent";
    this.#log.append(line);
    return line;
  }

  /** A turn and its words travel apart, so either may come first. Other words that are over are a greeting. */
  #lineFor({ trace_id, answer }) {
    let line = this.#log.querySelector(":scope > .user + .assistant:last-child:not(:has(.turn))");
    const same = line?.matches(".interim") || line?.querySelector(".words").textContent.trim() === answer;
    if (!same) line = this.#wordless = this.#add("assistant");
    line.append(copy("turn"));
    line.querySelector(".trace").href = `api/traces/${trace_id}`;
    const thumbs = line.querySelectorAll(".thumb");
    for (const thumb of thumbs) {
      thumb.onclick = async () => {
        if (thumb.ariaPressed === "true" || !(await this.#rate(trace_id, thumb.matches(".up")))) return;
        for (const other of thumbs) other.ariaPressed = String(other === thumb);
      };
    }
    return line;
  }
}

function showSources(list, passages) {
  // Drawing them again would close the one that the caller is reading.
  const drawn = [...list.querySelectorAll("blockquote")].map((quote) => quote.textContent);
  const same = drawn.length === passages.length && passages.every(({ text }) => drawn.includes(text));
  if (same && list.querySelector("[open]")) return;
  const sources = passages.map(source);
  const rest = sources.length > SOURCES_SHOWN + 1 ? sources.splice(SOURCES_SHOWN) : [];
  list.replaceChildren(...sources);
  if (rest.length) {
    const more = list.appendChild(make("details", { className: "more" }));
    more.append(make("summary", { textContent: `${rest.length} more passages` }), ...rest);
    more.ontoggle = () => rest[0].querySelector("summary").focus();
  }
}

function source({ source, heading, page, text }) {
  const details = copy("source");
  const parts = {
    ".file": source.replace(/^https?:\/\//, ""),
    ".heading": heading.split(" > ").at(-1),
    ".page": page ? `p. ${page}` : "",
    ".where": [source, heading.replaceAll(" > ", " › "), page && `page ${page}`].filter(Boolean).join(" · "),
    blockquote: text,
  };
  for (const [selector, words] of Object.entries(parts)) details.querySelector(selector).textContent = words;
  return details;
}

function showTiming(timing, { timings_ms: ms, reused }) {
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
