// A browser drops the focus when its element is hidden or removed, which strands someone at a keyboard.

const hasTouchKeyboard = matchMedia("(pointer: coarse)");

/** From now on, focus that would be lost goes to the first control in `ids` that is in view. */
export function keepFocus(ids) {
  let last = null;
  const rescue = () => {
    // A text box would bring up a phone's keyboard, over the answer.
    const usable = (control) => control.checkVisibility() && !(hasTouchKeyboard.matches && control.id === "question");
    ids.map((id) => document.getElementById(id)).find(usable)?.focus();
  };
  addEventListener("focusin", ({ target }) => (last = target));
  addEventListener("pointerdown", () => (last = null), { capture: true });
  new MutationObserver(() => {
    if (document.hasFocus() && last && !last.checkVisibility()) rescue();
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["hidden", "open"] });
  return rescue;
}
