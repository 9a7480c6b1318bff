// Two ways to make an element.

export const copy = (template) => document.getElementById(template).content.firstElementChild.cloneNode(true);
export const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
