// What went wrong: missed questions ranked by how many asked, and the answers pinned to them.

import { api, get, Refusal, request, send } from "../api.js";
import { fill, h, icon } from "../dom.js";
import { ago, counted } from "../format.js";
import { announce } from "../live.js";
import { ask, button, chip, heading, loader, PAGE, searchBox, showMore, split, state, toast } from "../parts.js";
import { bubble, stoppedSentences } from "./calls.js";
import { editor } from "./editor.js";

const KINDS = {
  unanswered: ["Not answered", "warn"],
  thumbed_down: ["Thumbs down", "bad"],
  stopped: ["Stopped by the check", "violet"],
};
const TABS = { wrong: "To fix", pins: "Pinned answers", dismissed: "Dismissed" };
const WIDE = matchMedia("(min-width: 901px)");

function frame(root, route) {
  const panes = split(route, TABS[route]);
  const tabs = Object.entries(TABS).map(([name, text]) =>
    h("a", { href: `#/${name}`, "aria-current": name === route && "page" }, text),
  );
  const intro = "Questions that let callers down. Pin the right answer, and the next caller hears it.";
  root.append(
    heading("What went wrong", intro, h("nav.segments", { "aria-label": "What went wrong" }, tabs)),
    panes.element,
  );
  return panes;
}

export const wrong = (root, about) => gapView(root, about, "wrong", "open");
export const dismissed = (root, about) => gapView(root, about, "dismissed", "dismissed");

function gapView(root, about, route, listed) {
  const panes = frame(root, route);
  const wanted = { limit: PAGE };
  let ranked = [];
  let chosen = "";
  const load = loader(panes.list, () => get(api`gaps?state=${listed}&limit=${wanted.limit}`), list);

  function list({ gaps, total, times, ungrouped }) {
    ranked = gaps;
    panes.element.classList.toggle("bare", !gaps.length);
    const sorting =
      ungrouped > 0 && h("p.tally.working", `Sorting ${counted(ungrouped, "new question")} by meaning…`);
    if (!gaps.length) return sorting || nothingListed();
    openFirst();
    const tally = h("p.tally", h("b", counted(total, "question")), `, missed ${counted(times, "time")}`);
    return [tally, sorting, gaps.map(row), total > gaps.length && showMore(wanted, load)];
  }

  function nothingListed() {
    if (listed === "dismissed")
      return state(
        "inbox",
        "Nothing is dismissed",
        "Questions that need no answer are set aside here, and can be restored.",
      );
    if (!about.keeps_words)
      return state(
        "lock",
        "Callers’ words are not kept",
        "This list stays empty while VOICE_RAG_TRACE_CONTENT is false.",
      );
    const text =
      "A question appears here when the agent can’t answer it, a caller gives a thumbs down, or the check stops a sentence.";
    return state(
      "check",
      "Nothing to fix",
      text,
      h("a.plain", { href: "#/pins/new" }, icon("pin"), "Pin an answer anyway"),
    );
  }

  function row(gap) {
    const kinds = Object.keys(KINDS)
      .filter((kind) => gap[kind])
      .map((kind) => chip(...KINDS[kind]));
    const rank = h(
      "span.rank",
      { "--share": gap.calls / ranked[0].calls },
      h("b", gap.calls.toLocaleString()),
      gap.calls === 1 ? "call" : "calls",
    );
    const facts = h("p.meta", gap.came_back && chip("Came back", "info"), kinds, ago(gap.last));
    return panes.row(gap.id, rank, h("div.grow", h("p.clamp.strong", gap.question), facts));
  }

  /** With room for both panes, the most asked question is ready to be answered. */
  function openFirst() {
    if (!chosen && ranked.length && WIDE.matches && root.isConnected)
      location.replace(`#/${route}/${ranked[0].id}`);
  }

  async function changed() {
    announce();
    await load();
  }

  /** The question that now holds the place of this one in the list. */
  function next(id, place) {
    const others = ranked.filter((gap) => gap.id !== id);
    const following = others[Math.max(0, place)] ?? others[0];
    return following ? `#/${route}/${following.id}` : `#/${route}`;
  }

  function detail(gap) {
    const place = ranked.findIndex(({ id }) => id === gap.id);
    const moveTo = async (state) => {
      await send("PUT", api`gaps/${gap.id}`, { state });
      await changed();
    };
    const move = async () => {
      await moveTo(listed === "open" ? "dismissed" : "open");
      location.replace(next(gap.id, place));
      toast(listed === "open" ? "Dismissed. It returns if someone asks again." : "Restored.", {
        undo: () => moveTo(listed),
      });
    };
    const moveButton =
      listed === "open" ? button("Dismiss", move, { icon: "close" }) : button("Restore", move, { icon: "refresh" });
    const facts = h("p.meta", `Missed ${counted(gap.times, "time")} in ${counted(gap.calls, "call")}`);
    const onSaved = async () => {
      moveButton.hidden = true;
      await changed();
      const goOn = () => location.assign(next(gap.id, place));
      return button(ranked.some(({ id }) => id !== gap.id) ? "Next question" : "Finish", goOn, {
        icon: "next",
        style: "primary",
      });
    };
    return [
      h("div.title", h("div.grow", h("h2", gap.wordings[0].text), facts), moveButton),
      whatWasHeard(gap.examples),
      listed === "open" && editor({ gap, pin: gap.pin, onSaved }),
    ];
  }

  return {
    open(id) {
      const pane = panes.choose((chosen = id));
      if (id) loader(pane, () => get(api`gaps/${id}?state=${listed}`), detail);
      else openFirst();
    },
    refresh: () => load({ unlessBusy: true }),
  };
}

function whatWasHeard([latest, ...earlier]) {
  const example = ({ question, answer, kind, details, call_id, time }) => {
    const facts = h(
      "p.meta",
      chip(...KINDS[kind]),
      ago(time),
      h("a", { href: `#/calls/${encodeURIComponent(call_id)}` }, "Open the call"),
    );
    return h("li", bubble("caller", question), bubble("agent", answer || "…", stoppedSentences(details), facts));
  };
  const more = h(
    "details.fold",
    h("summary", `${counted(earlier.length, "earlier example")}`, icon("chevron")),
    h("ol.transcript", earlier.map(example)),
  );
  return h(
    "section.heard",
    { "aria-label": "What the caller heard" },
    h("ol.transcript", example(latest)),
    earlier.length > 0 && more,
  );
}

export function pins(root) {
  const panes = frame(root, "pins");
  const wanted = { search: "", limit: PAGE };
  const add = () => h("a.primary", { href: "#/pins/new" }, icon("plus"), "New answer");
  const search = searchBox("Search pinned answers", (text) => {
    wanted.search = text.toLowerCase();
    load();
  });
  panes.master.prepend(h("div.filters.row", search, add()));
  const load = loader(panes.list, async () => ({ all: await get(api`pins`), ...wanted }), list);

  function list({ all }) {
    panes.element.classList.toggle("bare", !all.length);
    if (!all.length)
      return state(
        "pin",
        "No pinned answers yet",
        "A pinned answer is said word for word, ahead of the documents, however the question is put.",
        add(),
      );
    const found = all.filter((pin) =>
      [pin.say, ...pin.questions].some((text) => text.toLowerCase().includes(wanted.search)),
    );
    if (!found.length) return state("search", "No answers match", "Try other words.");
    const row = (pin) =>
      panes.row(pin.id, h("div.grow", h("p.clamp.strong", pin.questions[0]), h("p.clamp.faint", pin.say)));
    return [found.slice(0, wanted.limit).map(row), found.length > wanted.limit && showMore(wanted, load)];
  }

  async function find(id) {
    const pin = (await get(api`pins`)).find((each) => each.id === id);
    if (!pin) throw new Refusal("This pinned answer has been removed.", 404);
    return pin;
  }

  async function remove(pin) {
    const warning = h(
      "p",
      "The agent goes back to the documents for these questions, and the missed ones return to the list to fix.",
    );
    if (!(await ask("Remove this pinned answer?", warning, "Remove", { danger: true }))) return;
    await request("DELETE", api`pins/${pin.id}`);
    location.replace("#/pins");
    announce();
    await load();
    toast("Removed.");
  }

  const onSaved = async () => void (await load());
  const detail = (pin) => [
    h(
      "div.title",
      h("div.grow", h("h2", pin.questions[0]), h("p.meta", h("span", "Changed ", ago(pin.updated)))),
      button("Remove", () => remove(pin), { icon: "trash" }),
    ),
    editor({ pin, onSaved }),
  ];

  return {
    open(id) {
      const pane = panes.choose(id);
      if (id === "new") fill(pane, h("div.title", h("h2", "New pinned answer")), editor({ onSaved }));
      else if (id) loader(pane, () => find(id), detail);
      else fill(pane, state("pin", "Choose an answer", "You can reword it, try it or remove it."));
    },
  };
}
