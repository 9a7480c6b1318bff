// What differs when this page is the widget: it lives in another site's frame, and talks to widget.js there.

export const isWidget = location.pathname.endsWith("/widget/");

/** None of these messages holds anything of the call, so any parent may have them. */
export function tellSite(message) {
  if (isWidget) parent.postMessage(message, "*");
}

if (isWidget) {
  document.documentElement.classList.add("widget");
  document.getElementById("close").onclick = () => tellSite("close");
  addEventListener("keydown", ({ key }) => key === "Escape" && tellSite("close"));
}
