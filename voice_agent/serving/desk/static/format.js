// Times, counts and names, as people write them.

import { h } from "./dom.js";

const MINUTE = 60;
const HOUR = 3600;
const DAY = 86400;
let skew = 0;

/** Waiting times come from the server's clock, which may differ from this computer's. */
export const setClock = (serverNow) => (skew = serverNow - Date.now() / 1000);
export const now = () => Date.now() / 1000 + skew;

export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const date = (time, options) => new Date(time * 1000).toLocaleString([], options);
export const fullDate = (time) => date(time, { dateStyle: "medium", timeStyle: "short" });
export const sentence = (text) => text[0].toUpperCase() + text.slice(1);

export function duration(seconds) {
  const whole = Math.max(0, Math.round(seconds));
  return `${Math.floor(whole / MINUTE)}:${String(whole % MINUTE).padStart(2, "0")}`;
}

export function size(bytes) {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} KB` : `${Number((bytes / 1e6).toFixed(1))} MB`;
}

export function fileName(source) {
  return /^https?:\/\//i.test(source) ? source.replace(/^https?:\/\/|\/$/gi, "") : source.split(/[\\/]/).at(-1);
}

const STYLES = {
  stopwatch: (time) => duration(now() - time),
  ago(time) {
    const seconds = now() - time;
    if (seconds < MINUTE) return "just now";
    if (seconds < HOUR) return `${Math.floor(seconds / MINUTE)} min ago`;
    if (seconds < DAY) return `${Math.floor(seconds / HOUR)} h ago`;
    return seconds < 7 * DAY
      ? `${counted(Math.floor(seconds / DAY), "day")} ago`
      : date(time, { dateStyle: "medium" });
  },
};

function ticking(style, time) {
  return h(
    "time",
    { title: fullDate(time), "data-style": style, "data-time": time, "aria-live": "off" },
    STYLES[style](time),
  );
}

export const ago = (time) => ticking("ago", time);
export const stopwatch = (since) => ticking("stopwatch", since);

setInterval(() => {
  for (const element of document.querySelectorAll("time[data-style]")) {
    const text = STYLES[element.dataset.style](Number(element.dataset.time));
    if (element.textContent !== text) element.textContent = text;
  }
}, 1000);
