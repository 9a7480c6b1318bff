// The documents that the agent answers from: uploads, websites and the server's own folders.

import { api, get, Refusal, request, send, upload } from "../api.js";
import { fill, h, icon } from "../dom.js";
import { ago, counted, fileName, sentence, size } from "../format.js";
import { ask, button, heading, loader, PAGE, searchBox, showMore, state, toast, whileBusy } from "../parts.js";

const POLL_MS = 700;
const SCHEDULES = { 1: "Every hour", 24: "Every day", 168: "Every week", "": "Only by hand" };
const STAGES = {
  starting: "Starting",
  waiting: "Waiting for another update",
  fetching: "Fetching pages",
  reading: "Reading",
  embedding: "Indexing",
};
const KINDS = { upload: "Uploaded", page: "Web page", folder: "On the server" };
/** Files on their way to the server, or refused. They outlive the view, as their requests do. */
const uploads = new Set();
let sending = Promise.resolve();

export function documents(root) {
  const wanted = { search: "", limit: PAGE };
  const [activity, notes, sites, list] = [
    h("div.cards", { "aria-live": "polite" }),
    h("div"),
    h("div.cards"),
    h("div"),
  ];
  let limits = null;
  let tasks = [];
  let shown = "";

  const search = searchBox("Search by name", (text) => {
    Object.assign(wanted, { search: text, limit: PAGE });
    load();
  });
  const title = h("h2", "All documents");
  root.append(
    heading("Documents", "What the agent answers from. A change reaches callers as soon as it has been read."),
    h(
      "div.scroll",
      notes,
      h("div.adders", dropZone(addFiles), siteForm(changed)),
      activity,
      sites,
      h("div.title", title, search),
      list,
    ),
  );
  const load = loader(list, () => get(api`documents?search=${wanted.search}&limit=${wanted.limit}`), render);

  function render(listing) {
    ({ limits } = listing);
    title.textContent = listing.total ? counted(listing.total, "document") : "Documents";
    fill(
      notes,
      listing.sample &&
        h(
          "div.note",
          icon("file"),
          h("p", "These are the sample’s documents. The first one that you add replaces them all."),
        ),
    );
    fill(
      sites,
      listing.sites.length > 0 && h("div.title", h("h2", counted(listing.sites.length, "website"))),
      listing.sites.map((site) => siteCard(site, changed)),
    );
    if (listing.documents.length)
      return [
        h(
          "ul.card.files",
          listing.documents.map((each) => fileRow(each, changed)),
        ),
        listing.more && showMore(wanted, load),
      ];
    return listing.total
      ? state("search", "No documents match", "Try another name.")
      : state("file", "No documents yet", "Upload a file or add a website, and the agent can answer from it.");
  }

  async function changed() {
    await Promise.all([load(), poll()]);
  }

  async function poll() {
    const finished = () =>
      tasks
        .filter((task) => ["done", "failed"].includes(task.state))
        .map(({ id }) => id)
        .join();
    const before = finished();
    tasks = await get(api`tasks`).catch(() => tasks);
    if (finished() !== before) load();
    showActivity();
  }

  function showActivity() {
    const key = JSON.stringify([tasks, [...uploads]]);
    if (key === shown) return;
    shown = key;
    const forget = (item) => () => uploads.delete(item) && showActivity();
    const dismiss = (task) => () => request("DELETE", api`tasks/${task.id}`).then(poll);
    fill(
      activity,
      [...uploads].map((item) => progressCard(item, item.state === "failed" && forget(item))),
      tasks.map((task) => progressCard(described(task), dismiss(task))),
    );
  }

  function addFiles(files) {
    for (const file of files) {
      const item = { name: file.name, state: "queued", text: "Waiting to upload" };
      uploads.add(item);
      sending = sending.then(() => sendFile(file, item));
    }
    showActivity();
  }

  async function sendFile(file, item) {
    const update = (change) => Object.assign(item, change) && showActivity();
    try {
      // Checked here too, to spare the wait for a file that the server will refuse.
      const limit = limits?.[file.name.toLowerCase().match(/\.[^.]+$/)?.[0]];
      if (file.size > limit) throw new Refusal(`The file is over the limit of ${size(limit)}. Split it.`);
      await upload(file, (share) => update({ state: "running", text: "Uploading", share }));
      uploads.delete(item);
      await poll();
    } catch (error) {
      update({ state: "failed", text: sentence(error.message) });
    }
  }

  const timer = setInterval(() => document.hidden || poll(), POLL_MS);
  poll();
  return { close: () => clearInterval(timer) };
}

function dropZone(addFiles) {
  const picker = h("input", { type: "file", multiple: true, hidden: true });
  picker.onchange = () => {
    addFiles([...picker.files]);
    picker.value = "";
  };
  const hover = (over) => (event) => {
    event.preventDefault();
    zone.classList.toggle("over", over);
    if (event.type === "drop") addFiles([...event.dataTransfer.files]);
  };
  const zone = h(
    "section.card.drop",
    { ondragover: hover(true), ondragleave: hover(false), ondrop: hover(false) },
    h("h2", icon("upload"), "Upload files"),
    h(
      "p.faint",
      "Drop PDF, Word, PowerPoint, Excel, CSV, HTML, Markdown or text files here. A file of the same name is replaced.",
    ),
    button("Choose files", () => picker.click()),
    picker,
  );
  return zone;
}

function schedule(hours, label) {
  const options = Object.entries({ [hours ?? ""]: `Every ${hours} hours`, ...SCHEDULES });
  const select = h(
    "select",
    { "aria-label": label, "data-key": label },
    options.map(([value, text]) => new Option(text, value)),
  );
  select.value = hours ?? "";
  return select;
}

const hoursOf = (select) => Number(select.value) || null;

function siteForm(changed) {
  const address = h("input", {
    required: true,
    inputmode: "url",
    placeholder: "www.example.com/help",
    "aria-label": "The website’s address",
  });
  const [every, submit, problem] = [
    schedule(24, "How often to read it again"),
    h("button.plain", "Add"),
    h("p.problem", { role: "alert" }),
  ];
  const add = async () => {
    await send("POST", api`sites`, { address: address.value, every_hours: hoursOf(every) });
    address.value = problem.textContent = "";
    await changed();
  };
  const onsubmit = (event) => {
    event.preventDefault();
    whileBusy(submit, add, (message) => (problem.textContent = message));
  };
  const hint = h(
    "p.faint",
    "Public pages under the address are read, up to 5,000 of them, as far as its robots.txt allows.",
  );
  return h(
    "form.card",
    { onsubmit },
    h("h2", icon("globe"), "Add a website"),
    hint,
    h("div.row.wrap", address, every, submit),
    problem,
  );
}

function described({ id, name, is_site, state, step, counts, problems }) {
  const indexed = (counts.added ?? 0) + (counts.updated ?? 0) + (counts.unchanged ?? 0);
  const progress =
    step &&
    `${STAGES[step.stage] ?? "Working"}${step.total ? `: ${step.done.toLocaleString()} of ${step.total.toLocaleString()}` : "…"}`;
  const done = is_site
    ? `Read ${counted(indexed, "page")}${problems.length ? ". These were left out:" : "."}`
    : "Ready for callers.";
  const text = {
    queued: "Waiting its turn",
    running: progress ?? "Starting…",
    done,
    failed: sentence(problems[0] ?? "Failed."),
  }[state];
  const details = state === "failed" ? problems.slice(1) : problems;
  return {
    id,
    name: fileName(name),
    state,
    text,
    details,
    share: step?.total ? step.done / step.total : undefined,
  };
}

function progressCard({ id, name, state, text, share, details = [] }, dismiss) {
  const finished = state === "done" || state === "failed";
  const bar = state === "running" && h("progress", { value: share, "aria-label": `Progress of ${name}` });
  return h(
    `div.card.task.${state}`,
    icon({ done: "check", failed: "alert" }[state] ?? "refresh"),
    h(
      "div.grow",
      h("p.strong", name),
      h("p.faint", text),
      details.map((line) => h("p.faint", line)),
      bar,
    ),
    dismiss &&
      button(`${finished ? "Clear" : "Stop reading"} ${name}`, dismiss, {
        icon: "close",
        style: "round",
        hidden: true,
        key: id,
      }),
  );
}

async function remove(name, label, changed) {
  if (
    !(await ask(`Remove ${label}?`, h("p", "The agent stops answering from it at once."), "Remove", {
      danger: true,
    }))
  )
    return;
  await request("DELETE", api`documents?name=${name}`);
  await changed();
  toast("Removed.");
}

function siteCard(site, changed) {
  const name = fileName(site.url);
  const every = schedule(site.every_hours, `How often to read ${name}`);
  const save = (read_now) =>
    send("POST", api`sites`, { address: site.url, every_hours: hoursOf(every), read_now }).then(changed);
  every.onchange = () => whileBusy(every, () => save(false).then(() => toast("Schedule saved.")));
  return h(
    "article.card.site",
    icon("globe"),
    h(
      "div.grow",
      h("p.strong", name),
      h("p.faint", `${counted(site.pages, "page")} · ${site.error ? "tried" : "read"} `, ago(site.last_read)),
      site.error && h("p.problem", sentence(site.error)),
    ),
    every,
    button(`Read ${name} now`, () => save(true), { icon: "refresh", style: "round", hidden: true }),
    button(`Remove ${name}`, () => remove(site.url, name, changed), {
      icon: "trash",
      style: "round",
      hidden: true,
    }),
  );
}

function fileRow({ source, name, kind, passages, size: bytes, removable }, changed) {
  const facts = [KINDS[kind], counted(passages, "passage"), bytes && size(bytes)].filter(Boolean).join(" · ");
  return h(
    "li",
    icon(kind === "page" ? "globe" : "file"),
    h("p.grow", { title: source }, fileName(name)),
    h("span.faint", facts),
    removable
      ? button(`Remove ${name}`, () => remove(source, name, changed), {
          icon: "trash",
          style: "round",
          hidden: true,
        })
      : h("span.spacer"),
  );
}
