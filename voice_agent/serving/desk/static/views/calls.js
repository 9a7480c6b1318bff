// Calls, live and past, each with its transcript.

import { api, get, request, send } from "../api.js";
import { fill, h, icon } from "../dom.js";
import { ago, counted, duration, fullDate, sentence, stopwatch } from "../format.js";
import { announce } from "../live.js";
import {
  ask,
  button,
  chip,
  heading,
  loader,
  PAGE,
  searchBox,
  segments,
  showMore,
  source,
  split,
  state,
  toast,
} from "../parts.js";
import { takeCall } from "../phone.js";
import { messageCard } from "./messages.js";

const OUTCOMES = {
  answered: ["Answered", "good"],
  unanswered: ["Not answered", "warn"],
  taken_over: ["Taken by staff", "info"],
  message: ["Left a message", "info"],
  handed_over: ["Wanted a person", "info"],
  no_questions: ["No questions"],
};
const STATUSES = {
  declined: ["Not answered", "warn"],
  offered: ["Offered topics"],
  scripted: ["Scripted answer", "good"],
  handed_over: ["Hand-over", "info"],
  unavailable: ["Outage", "bad"],
};
const FLAGS = { danger: "The caller may be in danger" };
const FILTERS = { all: "All", flagged: "Flagged", unanswered: "Not answered", handed_over: "Handed over" };

const flagText = ({ flag }) => FLAGS[flag] ?? sentence(flag.replaceAll("_", " "));

export function calls(root, about) {
  const wanted = { shown: "all", search: "", limit: PAGE };
  const panes = split("calls", "Calls");
  const narrow = (change) => {
    Object.assign(wanted, change, { limit: PAGE });
    loadList();
  };
  panes.master.prepend(
    h(
      "div.filters",
      searchBox("Search what was said", (search) => narrow({ search })),
      segments("Show", FILTERS, (shown) => narrow({ shown })),
    ),
  );
  root.append(heading("Calls", "Flagged calls come first, then live calls, then the newest."), panes.element);

  const loadList = loader(
    panes.list,
    () => get(api`calls?shown=${wanted.shown}&search=${wanted.search}&limit=${wanted.limit}`),
    list,
  );
  let loadCall = null;

  function list({ calls, more }) {
    const filtered = wanted.search || wanted.shown !== "all";
    panes.element.classList.toggle("bare", !calls.length && !filtered);
    if (calls.length) return [calls.map(row), more && showMore(wanted, loadList)];
    if (filtered) return state("search", "No calls match", "Try other words, or show all calls.");
    return state(
      "phone",
      "No calls yet",
      "Each call appears here as it happens, with its transcript and sources.",
      h("a.plain", { href: "../", target: "_blank" }, "Make a test call", icon("out")),
    );
  }

  function row(call) {
    const length = call.ended ? duration(call.ended - call.started) : stopwatch(call.started);
    return panes.row(
      call.id,
      h(
        "div.grow",
        h("p.meta", chips(call), h("span.push", ago(call.started), " · ", length)),
        h("p.clamp", gist(call)),
      ),
    );
  }

  function changed() {
    announce();
    return Promise.all([loadList(), loadCall?.()]);
  }

  return {
    open(id) {
      const pane = panes.choose(id);
      loadCall = id
        ? loader(
            pane,
            () => get(api`calls/${id}`),
            (call) => detail(call, about, changed),
          )
        : null;
      if (!id) fill(pane, state("phone", "Choose a call", "Its transcript, sources and traces appear here."));
    },
    refresh() {
      if (!wanted.search) loadList({ unlessBusy: true });
      loadCall?.({ unlessBusy: true });
    },
  };
}

/** The summary, less an opening that the outcome's chip already says. */
function gist({ summary, outcome, ended }) {
  const opening = `${OUTCOMES[outcome][0]}: “`;
  return ended && summary.startsWith(opening) ? summary.slice(opening.length - 1) : summary || "Nothing asked yet.";
}

function chips(call) {
  const live = call.waiting_since ? chip("Waiting", "warn.live") : chip("Live", "good.live");
  return [
    call.needs_review && chip([icon("flag"), "Flagged"], "bad"),
    call.ended ? chip(...OUTCOMES[call.outcome]) : live,
  ];
}

function detail(call, about, changed) {
  const review = async () => {
    await send("PUT", api`calls/${call.id}/reviewed`, { done: call.needs_review });
    await changed();
  };
  const facts = [
    call.ended ? `Lasted ${duration(call.ended - call.started)}` : "In progress",
    call.staff_joined && `${call.staff_name || "Staff"} joined`,
    call.end_reason === "lost" && "Cut off when its worker stopped",
  ];
  const join = about.can_take_calls && call.joinable && !call.staff_joined;
  return [
    h(
      "div.title",
      h("div.grow", h("h2", fullDate(call.started)), h("p.meta", chips(call), facts.filter(Boolean).join(" · "))),
      join && button("Take over", () => takeCall(call), { style: "primary", icon: "phone" }),
      call.ended && button("Erase", () => erase(call, changed), { icon: "trash" }),
    ),
    call.flag &&
      h(
        call.needs_review ? "div.note.bad" : "div.note",
        icon("flag"),
        h("p.grow", flagText(call)),
        button(call.needs_review ? "Mark reviewed" : "Flag again", review, { key: "review" }),
      ),
    call.messages.map((message) => messageCard(message, changed)),
    call.turns.length
      ? h("ol.transcript", { "aria-label": "Transcript" }, call.turns.map(exchange))
      : state("question", call.ended ? "Nothing was said" : "Nothing has been said yet", ""),
    call.staff_joined &&
      h("p.divider", `${call.staff_name || "Staff"} took the call. The agent stopped listening.`),
    h("p.identity", "Call ", h("code", call.id), call.caller && [" · Caller ", h("code", call.caller)]),
  ];
}

export function bubble(role, words, ...extras) {
  return h(`div.said.${role}`, h("p", h("span.unseen", role === "caller" ? "Caller: " : "Agent: "), words), extras);
}

export function stoppedSentences(details) {
  return details.stopped.map(({ sentence, objection }) =>
    h("p.stopped", h("s", sentence), h("span", `Stopped: ${objection}`)),
  );
}

function exchange(turn) {
  const { details } = turn;
  const withheld = h("i.faint", details.confidential ? "Kept only in the message" : "Words not kept");
  const facts = h(
    "p.meta",
    STATUSES[turn.status] && chip(...STATUSES[turn.status]),
    turn.helpful !== null && (turn.helpful ? chip("Thumbs up", "good") : chip("Thumbs down", "bad")),
    details.interrupted && chip("Interrupted"),
    turn.reply_ms !== null && h("span", `Replied in ${(turn.reply_ms / 1000).toFixed(1)} s`),
    turn.gap_id && turn.state === "open" && h("a", { href: `#/wrong/${turn.gap_id}` }, "Fix this"),
    turn.trace_url && h("a", { href: turn.trace_url, target: "_blank", rel: "noopener" }, "Trace", icon("out")),
  );
  const answer = turn.answer || (details.interrupted ? "…" : withheld.cloneNode(true));
  return h(
    "li",
    bubble("caller", turn.question || withheld),
    bubble(
      "agent",
      answer,
      stoppedSentences(details),
      details.sources.map((passage) => source(passage)),
      facts,
    ),
  );
}

async function erase(call, changed) {
  const warning = h("p", "Its transcript, messages, stored answers, traces and audio are deleted for good.");
  if (!(await ask("Erase this call?", warning, "Erase", { danger: true }))) return;
  toast("Erasing. Its traces take a few seconds.");
  const erased = await request("DELETE", api`calls/${call.id}`);
  const left = [...erased.unreached, ...erased.elsewhere];
  if (erased.calls) location.hash = "#/calls";
  await changed();
  if (!left.length) return toast(`Erased the call and ${counted(erased.traces, "trace")}.`);
  const retry =
    erased.unreached.length > 0 && h("p", "To try again, run ", h("code", `voice-rag forget ${call.id}`));
  await ask(
    erased.calls ? "Erased, except for this" : "Not erased",
    [
      h(
        "ul",
        left.map((line) => h("li", line)),
      ),
      retry,
    ],
    "Close",
    { cancel: false },
  );
}
