// The messages that callers left.

import { api, get, send } from "../api.js";
import { h, icon } from "../dom.js";
import { ago } from "../format.js";
import { announce } from "../live.js";
import { button, heading, loader, PAGE, segments, showMore, state, toast } from "../parts.js";

export function messages(root) {
  const wanted = { done: "false", limit: PAGE };
  const list = h("div.cards");
  const show = (done) => {
    Object.assign(wanted, { done, limit: PAGE });
    load({ afresh: true });
  };
  root.append(
    heading(
      "Messages",
      "Callers who asked to be called back, with the longest wait first.",
      segments("Show", { false: "To do", true: "Done" }, show),
    ),
    list,
  );

  const load = loader(
    list,
    () => get(api`messages?done=${wanted.done}&limit=${wanted.limit}`),
    ({ messages, more }) => {
      if (messages.length)
        return [
          messages.map((message) => messageCard(message, load, { linked: true })),
          more && showMore(wanted, load),
        ];
      if (wanted.done === "true")
        return state("inbox", "Nothing is done yet", "Messages that you mark as done are kept here.");
      return state(
        "check",
        "No messages waiting",
        "When nobody can take a call, the agent takes a name, a number and a reason.",
      );
    },
  );
  return { refresh: () => load({ unlessBusy: true }) };
}

export function messageCard(message, changed, { linked = false } = {}) {
  const { id, name, number, reason, done } = message;
  const mark = async (isDone) => {
    await send("PUT", api`messages/${id}`, { done: isDone });
    announce();
    await changed();
  };
  const finish = async () => {
    await mark(true);
    toast("Marked as done.", { undo: () => mark(false) });
  };
  // An extension's digits would otherwise be dialled as part of the number.
  const dialled = number.match(/^[+\d\s().-]*/)[0].replace(/[^+\d]/g, "");
  const transcript = linked && h("a", { href: `#/calls/${encodeURIComponent(message.call_id)}` }, "Transcript");
  return h(
    "article.card.message",
    h(
      "div.grow",
      h(
        "p.who",
        h("b", name || "No name given"),
        number && h("a", { href: `tel:${dialled}` }, icon("phone"), number),
      ),
      reason && h("p", reason),
      h("p.meta", h("span", "Left ", ago(message.time)), done && h("span", "Done ", ago(done)), transcript),
    ),
    done
      ? button("Reopen", () => mark(false), { key: id })
      : button("Mark done", finish, { icon: "check", key: id }),
  );
}
