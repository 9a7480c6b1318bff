// The passages under an answer. Text from outside is only ever set as text.

import { copy, make } from "./elements.js";

const SOURCES_SHOWN = 1;

export function showSources(list, { passages, answer }) {
  // Drawing them again would close the one that the caller is reading.
  const texts = JSON.stringify(passages.map(({ text }) => text));
  if (list.dataset.texts !== texts) draw(list, passages);
  list.dataset.texts = texts;
  if (passages.length && answer) markQuoted(list.querySelector("blockquote"), answer);
}

function draw(list, passages) {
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
  const isPage = /^https?:\/\//.test(source);
  const parts = {
    ".file": source.replace(/^https?:\/\//, ""),
    ".heading": heading.split(" > ").at(-1),
    ".page": page ? `p. ${page}` : "",
    blockquote: text,
  };
  for (const [selector, words] of Object.entries(parts)) details.querySelector(selector).textContent = words;
  const place = [heading.replaceAll(" > ", " › "), page && `page ${page}`].filter(Boolean).map((part) => ` · ${part}`);
  const link = isPage && make("a", { href: source, textContent: source, target: "_blank", rel: "noopener" });
  details.querySelector(".where").append(link || source, ...place);
  details.ontoggle = () => details.open && reveal(details.querySelector("blockquote"));
  return details;
}

const wordsOf = (text) => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));

/** Marks the line of a passage, such as a table's row, that shares most words with the answer. */
function markQuoted(quote, answer) {
  const lines = quote.textContent.split(/(?<=\n)/);
  const said = wordsOf(answer);
  const shared = lines.map((line) => [...wordsOf(line)].filter((word) => said.has(word)).length);
  const best = shared.indexOf(Math.max(...shared));
  if (lines.length < 2 || !shared[best]) return;
  quote.replaceChildren(...lines.with(best, make("mark", { textContent: lines[best] })));
  if (quote.parentElement.open) reveal(quote);
}

function reveal(quote) {
  const mark = quote.querySelector("mark");
  if (mark) quote.scrollTop = mark.offsetTop - Math.max(0, quote.clientHeight - mark.offsetHeight) / 2;
  quote.scrollIntoView({ block: "nearest" });
}
