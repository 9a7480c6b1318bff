// The organisation's name, colour and logo, from its playbook.

import { isWidget } from "./frame.js";

const $ = (id) => document.getElementById(id);

export function dress({ name, colour, ink, logo }) {
  const root = document.documentElement;
  document.title = $("name").textContent = name || (isWidget ? "Assistant" : "voice-rag");
  root.classList.toggle("branded", Boolean(colour));
  root.style.setProperty("--brand", colour);
  root.style.setProperty("--on-brand", ink);
  const source = new URL(logo || "static/logo.svg", location.href).href;
  if ($("logo").src !== source) $("logo").src = source;
  $("logo").hidden = Boolean(colour && !logo);
  if (!isWidget) return;
  $("welcome").querySelector("h2").textContent = "How can we help?";
  $("welcome").querySelector("p").textContent = "Start a call and ask out loud, or type a question.";
}
