// The last seven days, as figures and charts.

import { api, get } from "../api.js";
import { h } from "../dom.js";
import { date } from "../format.js";
import { heading, loader, state } from "../parts.js";

const DAYS = 7;
const NOTHING = "–";

const whole = (count) => Math.round(count).toLocaleString();
const percent = (share) => (share === null ? NOTHING : `${Math.round(share * 100)}%`);
const seconds = (ms) => (ms === null ? NOTHING : `${(ms / 1000).toFixed(ms && ms < 1000 ? 2 : 1)} s`);
const dollars = (cost) =>
  `$${cost.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: cost < 0.1 ? 4 : 2 })}`;

/** Calls in which nothing was asked are left out, as there was nothing to answer. */
const shareOf = (outcome) => (day) =>
  day.calls > day.no_questions ? day[outcome] / (day.calls - day.no_questions) : null;

const CHARTS = [
  { title: "Calls", format: whole, leastTop: 2, series: [["Calls", "accent", (day) => day.calls]] },
  {
    title: "How calls went",
    format: percent,
    top: 1,
    series: [
      ["Answered", "accent", shareOf("answered")],
      ["Handed over", "blue", shareOf("handed_over")],
      ["Not answered", "amber", shareOf("unanswered")],
    ],
  },
  {
    title: "Reply time",
    format: seconds,
    leastTop: 200,
    beside: true,
    series: [
      ["Typical", "accent", (day) => day.reply_p50_ms],
      ["Slowest 5%", "violet", (day) => day.reply_p95_ms],
    ],
  },
  { title: "Cost", format: dollars, leastTop: 0.02, series: [["Cost", "accent", (day) => day.cost]] },
];

export function week(root) {
  const content = h("div.scroll");
  root.append(heading("This week", "Today and the six days before it, in your time zone."), content);
  loader(
    content,
    () => get(api`week?midnights=${midnights()}`),
    ({ days, total }) => {
      if (!total.calls)
        return state(
          "chart",
          "No calls this week",
          "Calls, outcomes, reply times and cost are charted here once there are some.",
        );
      return [
        figures(total),
        h(
          "div.charts",
          CHARTS.map((chart) => columns(chart, days)),
        ),
      ];
    },
  );
}

function midnights() {
  const today = new Date();
  return Array.from(
    { length: DAYS + 1 },
    (_, day) => new Date(today.getFullYear(), today.getMonth(), today.getDate() - DAYS + 1 + day) / 1000,
  );
}

function figures(total) {
  const figure = (name, value, note) => h("div.card", h("dt", name), h("dd.big", value), h("dd.faint", note));
  return h(
    "dl.figures",
    figure(
      "Calls",
      whole(total.calls),
      `${(total.calls / DAYS).toLocaleString([], { maximumFractionDigits: 1 })} a day`,
    ),
    figure(
      "Answered",
      percent(shareOf("answered")(total)),
      h("a", { href: "#/wrong" }, `${whole(total.unanswered)} had a miss`),
    ),
    figure("Handed over", percent(shareOf("handed_over")(total)), `${whole(total.handed_over)} wanted a person`),
    figure(
      "Reply time",
      seconds(total.reply_p50_ms),
      total.reply_p95_ms === null ? "No replies yet" : `95% within ${seconds(total.reply_p95_ms)}`,
    ),
    figure(
      "Cost",
      dollars(total.cost),
      total.cost ? `${dollars(total.cost / total.calls)} a call` : "No paid service was used",
    ),
  );
}

/** The first round number at or above `value` that also halves to a round number. */
function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return [1, 2, 4, 6, 8, 10].map((step) => step * unit).find((top) => top >= value);
}

function columns({ title, format, series, top, leastTop, beside }, days) {
  const valuesOf = (day) => series.map(([, , pick]) => pick(day));
  top ??= roundUp(Math.max(leastTop, ...days.flatMap(valuesOf)));
  const column = (day, place) => {
    const values = valuesOf(day);
    const name = place === days.length - 1 ? "Today" : date(day.start, { weekday: "short" });
    const lines = series.map(([label], n) => `${label}: ${format(values[n])}`);
    const bars = series.map(
      ([, colour], n) => values[n] && h("i", { "--share": values[n] / top, "--colour": `var(--${colour})` }),
    );
    const tip = h(
      "span.tip",
      h("b", date(day.start, { weekday: "long", month: "short", day: "numeric" })),
      lines.map((line) => h("span", line)),
    );
    return h(
      "div.day",
      { tabindex: 0, role: "img", "aria-label": `${name}. ${lines.join(". ")}` },
      h(beside ? "div.bars.beside" : "div.bars", bars),
      h("span.name", name),
      tip,
    );
  };
  const legend =
    series.length > 1 &&
    h(
      "ul.legend",
      series.map(([label, colour]) => h("li", { "--colour": `var(--${colour})` }, label)),
    );
  const axis = h(
    "div.axis",
    { "aria-hidden": true },
    [top, top / 2, 0].map((value) => h("span", format(value))),
  );
  return h("figure.card.chart", h("figcaption", h("h2", title), legend), h("div.plot", axis, days.map(column)));
}
