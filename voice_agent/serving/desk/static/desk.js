// Opens the desk, and shows the view that the address names.

import { api, get, Refusal, request } from "./api.js";
import { h } from "./dom.js";
import { connect, onStatus } from "./live.js";
import { state, button, whileBusy } from "./parts.js";
import { calls } from "./views/calls.js";
import { documents } from "./views/documents.js";
import { messages } from "./views/messages.js";
import { week } from "./views/week.js";
import { dismissed, pins, wrong } from "./views/wrong.js";

/** A view fills the element that it is given, and may return `open(id)`, `refresh()` and `close()`. */
const VIEWS = { calls, messages, wrong, pins, dismissed, documents, week };
const [main, shell, unlock, key, problem] = ["main", "#desk", "#unlock", "#key", "#unlock-problem"].map(
  (selector) => document.querySelector(selector),
);
let about = null;
let current = null;

function route() {
  if (location.hash.startsWith("#key=")) return start();
  if (!about) return;
  const [, asked, id = ""] = location.hash.split("/");
  const name = Object.hasOwn(VIEWS, asked) ? asked : "calls";
  if (current?.name !== name) {
    const moved = current !== null;
    current?.close?.();
    const element = h(`div.view.${name}`);
    main.replaceChildren(element);
    current = { name, ...VIEWS[name](element, about) };
    for (const link of document.querySelectorAll("nav [data-view]")) {
      link.ariaCurrent = link.dataset.view.split(" ").includes(name) ? "page" : null;
    }
    if (moved) main.focus();
  }
  current.open?.(decoded(id));
}

function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

async function enter(offered) {
  if (offered) await request("POST", "unlock", offered);
  about = await get(api`desk`);
  unlock.hidden = true;
  shell.hidden = false;
  key.value = problem.textContent = "";
  connect(about);
  // After a session has run out, the view is still there, with whatever was typed in it.
  if (!current) route();
}

async function start() {
  const [, linked] = location.hash.match(/^#key=(.*)/) ?? [];
  if (linked !== undefined) history.replaceState(null, "", location.pathname);
  try {
    await enter(linked && decoded(linked));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if ([401, 429].includes(error.status)) return askForKey(linked ? error.message : "");
    document.body.replaceChildren(
      state(
        "alert",
        "The desk didn’t open",
        error.message,
        button("Try again", () => location.reload()),
      ),
    );
  }
}

function askForKey(reason = "") {
  if (reason) problem.textContent = reason;
  shell.hidden = true;
  unlock.hidden = false;
  key.focus();
}

unlock.onsubmit = (event) => {
  event.preventDefault();
  whileBusy(unlock.querySelector("button"), () => enter(key.value), askForKey);
};
document.getElementById("lock").onclick = ({ currentTarget }) =>
  whileBusy(currentTarget, async () => {
    await request("POST", "lock");
    location.reload();
  });
document.getElementById("skip").onclick = () => main.focus();
addEventListener("locked", () => askForKey());
addEventListener("hashchange", route);
onStatus(() => current?.refresh?.());
start();
