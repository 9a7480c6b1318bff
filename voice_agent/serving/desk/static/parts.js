// What the views share: their loading, empty and error states, buttons, dialogs and toasts.

import { Refusal } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { fileName } from "./format.js";

export const PAGE = 50;
const LONGEST_LIST = 2000;
const TOAST_MS = 7000;

export function state(iconName, title, text, ...actions) {
  return h("div.state", h("span.emblem", icon(iconName)), h("h2", title), text && h("p", text), actions);
}

export function skeleton() {
  return h(
    "div.skeleton",
    { role: "progressbar", "aria-label": "Loading" },
    [1, 2, 3, 4].map(() => h("i")),
  );
}

/**
 * Keeps `element` showing `render(await fetchData())`. The function returned loads it again: quietly, so
 * that what is shown stays until there is something new, or with `{ afresh: true }` from a skeleton.
 */
export function loader(element, fetchData, render) {
  let latest = 0;
  let shown = null;
  let pending = 0;
  async function load({ afresh = false, unlessBusy = false } = {}) {
    if (unlessBusy && pending) return;
    const attempt = ++latest;
    if (afresh) {
      shown = null;
      fill(element, skeleton());
    }
    pending++;
    try {
      const data = await fetchData();
      if (attempt !== latest || JSON.stringify(data) === shown) return;
      shown = JSON.stringify(data);
      fill(element, render(data));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const gone = error.status === 404;
      if (attempt !== latest || (unlessBusy && shown && !gone)) return;
      shown = null;
      const retry = !gone && button("Try again", () => load({ afresh: true }), { icon: "refresh" });
      const failed = state(gone ? "search" : "alert", gone ? "Not here" : "This didn’t load", error.message, retry);
      failed.role = "alert";
      fill(element, failed);
    } finally {
      pending--;
    }
  }
  load({ afresh: true });
  return load;
}

/** A button that is busy while its action runs, and reports a refusal. `hidden` keeps the label for screen readers only. */
export function button(label, action, { style = "plain", icon: iconName, hidden = false, key = label } = {}) {
  const named = hidden && { "aria-label": label, title: label };
  const element = h(
    `button.${style}`,
    { type: "button", "data-key": key, ...named },
    iconName && icon(iconName),
    !hidden && h("span", label),
  );
  element.onclick = () => whileBusy(element, action);
  return element;
}

export async function whileBusy(element, action, report = (message) => toast(message, { bad: true })) {
  // Disabling it would drop the keyboard's focus.
  if (element.ariaBusy) return;
  element.ariaBusy = "true";
  try {
    await action();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    report(error.message);
  } finally {
    element.ariaBusy = null;
  }
}

export function toast(text, { bad = false, undo } = {}) {
  const undoThenClose = async () => {
    await undo();
    element.remove();
  };
  const element = h(
    bad ? "div.toast.bad" : "div.toast",
    icon(bad ? "alert" : "check"),
    h("p", text),
    undo && button("Undo", undoThenClose, { style: "quiet" }),
  );
  document.getElementById("toasts").replaceChildren(element);
  setTimeout(() => element.remove(), TOAST_MS);
}

/** Resolves to whether the action was chosen. With `cancel: false`, it only informs. */
export function ask(title, content, action, { danger = false, cancel = true } = {}) {
  const buttons = h(
    "div.row.end",
    cancel && h("button.plain", { type: "button", autofocus: danger, onclick: () => dialog.close() }, "Cancel"),
    h(danger ? "button.danger" : "button.primary", { value: "yes" }, action),
  );
  const dialog = h(
    "dialog",
    { "aria-label": title },
    h("form", { method: "dialog" }, h("h2", title), content, buttons),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

export function heading(title, text, ...tools) {
  return h("div.heading", h("div", h("h1", title), h("p", text)), tools);
}

/** One choice among a few, as a row of buttons. */
export function segments(label, options, onChoose) {
  const buttons = Object.entries(options).map(([value, text], place) =>
    h(
      "button",
      { type: "button", "aria-pressed": place === 0, onclick: (event) => choose(event.currentTarget, value) },
      text,
    ),
  );
  function choose(chosen, value) {
    for (const each of buttons) each.ariaPressed = each === chosen;
    onChoose(value);
  }
  return h("div.segments", { role: "group", "aria-label": label }, buttons);
}

export function searchBox(label, onSearch) {
  const PAUSE_MS = 250;
  let timer;
  const oninput = ({ target }) => {
    clearTimeout(timer);
    timer = setTimeout(() => onSearch(target.value.trim()), PAUSE_MS);
  };
  return h(
    "div.search",
    icon("search"),
    h("input", { type: "search", "aria-label": label, placeholder: label, maxlength: 200, oninput }),
  );
}

/** Lengthens `wanted.limit`, and loads again. */
export function showMore(wanted, load) {
  if (wanted.limit >= LONGEST_LIST)
    return h("p.more.faint", `The first ${LONGEST_LIST.toLocaleString()} are shown.`);
  const more = () => {
    wanted.limit = Math.min(wanted.limit * 2, LONGEST_LIST);
    return load();
  };
  return h("p.more", button("Show more", more));
}

export const chip = (text, tone = "plain") => h(`span.chip.${tone}`, text);

/** A passage, folded under its document's name. */
export function source({ source, page, heading, text }, ...tools) {
  const where = [heading.split(" > ").at(-1), page && `page ${page}`].filter(Boolean).join(" · ");
  return h(
    "details.source",
    h("summary", icon("file"), h("b", fileName(source)), h("span", where), icon("chevron")),
    h("blockquote", { tabindex: 0 }, text),
    tools,
  );
}

/** A list beside the item chosen from it. A phone shows one or the other. */
export function split(route, listLabel) {
  const list = h("div.list", { onkeydown: moveWithArrows });
  const detail = h("div.detail", { tabindex: -1 });
  const master = h("section.master", { "aria-label": listLabel }, list);
  const element = h(
    "div.split",
    master,
    h("section.pane", h("a.back", { href: `#/${route}` }, icon("back"), listLabel), detail),
  );
  let chosen = "";
  const mark = (row) => {
    row.ariaCurrent = row.dataset.key === chosen ? "true" : null;
    return row;
  };
  return {
    element,
    master,
    list,
    row: (id, ...children) =>
      mark(h("a.item", { href: `#/${route}/${encodeURIComponent(id)}`, "data-key": id }, children)),
    /** Marks the row, and returns a new element for its detail, so that a late reply cannot land in it. */
    choose(id) {
      const wasBrowsing = list.contains(document.activeElement);
      chosen = id;
      element.classList.toggle("chosen", Boolean(id));
      list.querySelectorAll(".item").forEach(mark);
      const content = h("div");
      fill(detail, content);
      detail.parentElement.scrollTop = 0;
      if (id && wasBrowsing) detail.focus({ preventScroll: true });
      return content;
    },
  };
}

function moveWithArrows(event) {
  const row = event.target.closest(".item");
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
  if (!next?.matches(".item")) return;
  event.preventDefault();
  next.focus();
}
