// What the server told the page, and small helpers for writing to it. Text only ever enters as text.

export const byId = (id) => document.getElementById(id);

export const setup = JSON.parse(byId("setup").textContent);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Unchanged text is left alone, or a screen reader would say it again.
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

// Whether a change is left over from an earlier visit.
export const isLeftOver = (change) => change.madeAt < performance.timeOrigin;

export const number = (value) => value.toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const gradeName = (grade) => `${grade} · ${(setup.scale[grade] ?? "no longer on the scale").split(": ")[0]}`;
