// Writes a pinned answer, and tries it on the real agent.

import { api, get, Refusal, send } from "../api.js";
import { fill, h, icon } from "../dom.js";
import { button, chip, loader, source, whileBusy } from "../parts.js";
import { bubble } from "./calls.js";

const LONGEST_ANSWER = 1000;
const WORDS_A_SECOND = 2.6;
const LONG_SECONDS = 25;
const VERDICTS = {
  scripted: ["Scripted answer", "info"],
  answered: ["Answered from the documents", "info"],
  offered: ["Unsure, and offered topics", "warn"],
  declined: ["Not answered", "warn"],
  handed_over: ["Taken as asking for a person", "warn"],
  small_talk: ["Taken as small talk", "warn"],
  unavailable: ["The agent has an outage", "bad"],
};
/** Unsaved answers, so that looking at another question loses nothing. */
const drafts = new Map();

/** `onSaved` may resolve to a button for what to do next. */
export function editor({ gap, pin, onSaved }) {
  const draftKey = gap?.id ?? pin?.id ?? "new";
  const answer = h("textarea", {
    rows: 3,
    maxlength: LONGEST_ANSWER,
    placeholder: "Write it as you would say it on the phone.",
    "aria-label": "The right answer",
  });
  const length = h("span.faint");
  const outcome = h("div.outcome", { role: "status" });
  const submit = h("button.primary", icon("pin"), h("span", pin ? "Save changes" : "Pin answer"));
  const wordings = wordingList(pin?.questions ?? [], gap?.wordings ?? []);
  const trial = trialBox(gap?.wordings[0].text ?? pin?.questions[0] ?? "", () => pin, addWording);

  function setAnswer(text) {
    answer.value = text;
    const seconds = Math.ceil((text.match(/\S+/g)?.length ?? 0) / WORDS_A_SECOND);
    length.textContent = seconds
      ? `About ${seconds} s aloud${seconds > LONG_SECONDS ? ", which is long for a caller" : ""}`
      : "";
  }

  function edited() {
    drafts.set(draftKey, answer.value);
    submit.className = "primary";
    fill(outcome);
  }

  async function save() {
    const questions = wordings.ticked();
    if (!answer.value.trim()) {
      answer.focus();
      throw new Refusal("Write the answer first.");
    }
    if (!questions.length) throw new Refusal("Add or tick at least one way to ask.");
    const form = { questions, answer: answer.value, gap_id: gap?.id ?? "", left_open: wordings.unticked() };
    pin = await (pin ? send("PUT", api`pins/${pin.id}`, form) : send("POST", api`pins`, form));
    drafts.delete(draftKey);
    submit.lastChild.textContent = "Save changes";
    submit.className = "plain";
    const next = await onSaved(pin);
    fill(
      outcome,
      h(
        "div.note.good",
        icon("check"),
        h("p.grow", h("b", "Pinned."), " The next caller hears this answer."),
        next,
      ),
    );
    outcome.scrollIntoView({ block: "nearest" });
    return pin.questions[0];
  }

  function saveAndTry(question) {
    const complain = (message) => fill(outcome, h("p.problem", message));
    return whileBusy(submit, () => save().then((first) => void trial.run(question ?? first)), complain);
  }

  function addWording(question) {
    wordings.add(question);
    return saveAndTry(question);
  }

  function useText(text) {
    setAnswer(text.replace(/\s+/g, " ").slice(0, LONGEST_ANSWER));
    edited();
    answer.focus();
  }

  function startAfresh() {
    const separate = editor({ gap, onSaved });
    element.replaceWith(separate);
    separate.querySelector("textarea").focus();
  }

  const form = h(
    "form.editor",
    {
      oninput: edited,
      onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit(),
      onsubmit(event) {
        event.preventDefault();
        saveAndTry();
      },
    },
    gap &&
      pin &&
      h(
        "div.note.info",
        icon("pin"),
        h("p", "This is close to an answer that is already pinned. Saving changes that answer."),
        button("Write a separate one", startAfresh),
      ),
    step(
      "The right answer",
      "The agent says it word for word.",
      answer,
      gap && nearestPassages(gap.wordings[0].text, useText),
    ),
    step(
      "Ways to ask",
      gap?.wordings.length > 1
        ? "Untick any that needs a different answer."
        : "Other wordings that mean the same are matched too.",
      wordings.element,
    ),
    h("div.save", h("div.row", submit, length), outcome),
  );
  answer.oninput = () => setAnswer(answer.value);
  setAnswer(drafts.get(draftKey) ?? pin?.say ?? "");
  const element = h(
    "div.workbench",
    form,
    step(
      "Try it",
      "Ask as a caller would. This is the real agent, and it is not counted as a call.",
      trial.element,
    ),
  );
  return element;
}

function step(title, hint, ...content) {
  return h("section.step", h("div.label", h("h3", title), h("p", hint)), content);
}

function wordingList(pinned, asked) {
  const list = h("ul.wordings");
  const rows = [];

  function add(text, times) {
    const tick = h("input", {
      type: "checkbox",
      checked: true,
      "aria-label": text ? `Use “${text}”` : "Use this wording",
    });
    const input = h("input", {
      value: text,
      maxlength: 1000,
      placeholder: "A question, as a caller would ask it",
      "aria-label": "A way to ask",
    });
    rows.push({ text, tick, input });
    list.append(h("li", tick, input, times && h("span.faint", `${times.toLocaleString()}×`)));
    return input;
  }

  for (const { text, times } of asked) add(text, times);
  for (const text of pinned) if (!rows.some((row) => row.text === text)) add(text);
  if (!rows.length) add("");
  return {
    element: [list, button("Add a wording", () => add("").focus(), { style: "quiet", icon: "plus" })],
    add,
    ticked: () =>
      rows
        .filter(({ tick }) => tick.checked)
        .map(({ input }) => input.value.trim())
        .filter(Boolean),
    unticked: () => rows.filter(({ tick }) => !tick.checked).map(({ text }) => text),
  };
}

/** Often the answer is in the documents, in words that the caller did not use. */
function nearestPassages(question, useText) {
  const passages = h("div.passages");
  const passage = (found) =>
    source(
      found,
      button("Start from this text", () => useText(found.text), { style: "quiet" }),
    );
  const render = (found) =>
    found.length ? found.map(passage) : h("p.faint", "Nothing in the documents comes close.");
  const fold = h(
    "details.fold",
    h("summary", "See the nearest passages in your documents", icon("chevron")),
    passages,
  );
  fold.addEventListener("toggle", () => loader(passages, () => get(api`passages?question=${question}`), render), {
    once: true,
  });
  return fold;
}

function trialBox(first, currentPin, addWording) {
  const input = h("input", { value: first, maxlength: 1000, required: true, "aria-label": "A question to try" });
  const go = h("button.plain", "Ask");
  const result = h("div.trial", { role: "log", "aria-label": "The agent’s reply" });

  function show(question, reply, ...extras) {
    fill(result, bubble("caller", question), bubble("agent", reply, extras));
  }

  async function askAgent(question) {
    show(question, h("i.working", "Asking…"));
    const { answer, status, sources } = await send("POST", api`trials`, { question });
    const pin = currentPin();
    const isPinned = pin && status === "scripted" && answer.includes(pin.say);
    const verdict = isPinned ? chip([icon("check"), "Your pinned answer"], "good") : chip(...VERDICTS[status]);
    const teach =
      pin &&
      !isPinned &&
      !pin.questions.includes(question) &&
      button("Give this wording the pinned answer", () => addWording(question), { style: "quiet", icon: "plus" });
    const overruled =
      pin &&
      !isPinned &&
      !teach &&
      h("p.problem", "This is not your pinned answer. The playbook, or a built-in reply, came first.");
    show(
      question,
      answer,
      sources.map((passage) => source(passage)),
      h("p.meta", verdict, teach),
      overruled,
    );
    result.scrollIntoView({ block: "nearest" });
  }

  function run(question) {
    input.value = question;
    return whileBusy(
      go,
      () => askAgent(question),
      (message) => fill(result, h("p.problem", message)),
    );
  }

  const onsubmit = (event) => {
    event.preventDefault();
    run(input.value.trim());
  };
  return { element: [h("form.row", { onsubmit }, input, go), result], run };
}
