// Builds elements. Strings only ever become text nodes, so nothing that a caller says can be markup.

/** `h("a.row", { href, onclick }, "text")`. The attributes are optional, and empty children are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name.startsWith("aria-")) element.setAttribute(name, value);
    else if (value || value === 0) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter(Boolean);

/** Replaces an element's children. Focus returns to whichever has the same `data-key`. */
export function fill(element, ...children) {
  const hadFocus = element.contains(document.activeElement) && element !== document.activeElement;
  const { key } = document.activeElement.dataset;
  element.replaceChildren(...present(children));
  if (!hadFocus || element.contains(document.activeElement)) return;
  const same = key && element.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!same) element.tabIndex = -1;
  (same || element).focus({ preventScroll: true });
}

export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.ariaHidden = "true";
  svg.appendChild(document.createElementNS(namespace, "use")).setAttribute("href", `static/icons.svg#${name}`);
  return svg;
}
