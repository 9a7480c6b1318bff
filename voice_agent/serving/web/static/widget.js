// The widget: a button on another site, which opens the voice-rag page in a frame.
// The frame keeps the site and the call apart, so neither's scripts or styles reach the other.

(async () => {
  const home = new URL("widget/", document.currentScript.src);
  const ID = "voice-rag-widget";
  const STYLE = `
    :host { all: initial !important; }
    [hidden] { display: none !important; }
    button, iframe { position: fixed; z-index: 2147483000; right: 20px; box-sizing: border-box; border: 0; }
    button {
      bottom: max(20px, env(safe-area-inset-bottom));
      display: flex; align-items: center; gap: 10px; max-width: calc(100vw - 40px); height: 56px; padding: 0 22px 0 18px;
      border-radius: 28px; background: var(--colour, #0d7a6c); color: var(--ink, #fff); box-shadow: 0 4px 18px #0004;
      font: 600 16px/1.4 system-ui, sans-serif; cursor: pointer;
    }
    button:hover { filter: brightness(1.08); }
    button:focus-visible { outline: 2px solid #000; outline-offset: 2px; box-shadow: 0 0 0 6px #fff; }
    span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
    svg { flex: none; width: 22px; height: 22px; fill: none; stroke: currentColor; stroke-width: 2.4; stroke-linecap: round; }
    iframe {
      bottom: 20px; width: 400px; height: min(680px, 100dvh - 40px);
      border-radius: 20px; background: Canvas; box-shadow: 0 0 0 1px #0001, 0 12px 48px #0004;
    }
    @media (max-width: 520px), (max-height: 480px) {
      iframe { inset: 0; width: 100%; height: 100%; border-radius: 0; }
    }
    @media (forced-colors: active) { button, iframe { border: 1px solid; } }
    @media print { button, iframe { display: none; } }`;

  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

  function icon() {
    const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
    svg.setAttribute("viewBox", "0 0 24 24");
    svg.ariaHidden = "true";
    path.setAttribute("d", "M4 10v4M9.3 4v16M14.7 7.5v9M20 10.5v3");
    svg.append(path);
    return svg;
  }

  function mount({ name, colour, ink }) {
    const invitation = name ? `Ask ${name}` : "Ask a question";
    const label = make("span", { textContent: invitation });
    const button = make("button", { type: "button", ariaHasPopup: "dialog" });
    const frame = make("iframe", { title: invitation, allow: "microphone; autoplay", hidden: true });
    button.append(icon(), label);
    if (colour) button.style.setProperty("--colour", colour);
    if (colour) button.style.setProperty("--ink", ink);

    const show = (open) => {
      [button.hidden, frame.hidden] = [open, !open];
      (open ? frame : button).focus();
    };
    button.onclick = () => {
      // Nothing more is fetched until a visitor asks for it.
      if (!frame.isConnected) button.after(Object.assign(frame, { src: home }));
      show(true);
    };
    addEventListener("message", ({ source, origin, data }) => {
      if (source !== frame.contentWindow || origin !== home.origin) return;
      if (data === "close") show(false);
      // A call goes on behind the button, which must then say so.
      else label.textContent = data === "in-call" ? "Back to your call" : invitation;
    });

    const root = document.body.appendChild(make("div", { id: ID })).attachShadow({ mode: "open" });
    // Unlike a style element, this is not blocked by the site's Content-Security-Policy.
    root.adoptedStyleSheets = [new CSSStyleSheet()];
    root.adoptedStyleSheets[0].replaceSync(STYLE);
    root.append(button);
  }

  const response = await fetch(new URL("launcher", home)).catch(() => null);
  if (!response?.ok) {
    return console.error(`voice-rag: ${home.origin} is down, or ${location.origin} is not in VOICE_RAG_ALLOWED_ORIGINS.`);
  }
  const look = await response.json();
  if (!document.body) await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
  if (!document.getElementById(ID)) mount(look);
})();
