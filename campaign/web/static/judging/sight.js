// Whether a document was on screen when a key was pressed, and for how long this one has been.

// A document that is being left stays on screen this long at most. desk.css then hides it.
const LINGER_MS = 400;
// Browsers round their clocks.
const ROUNDING_MS = 1;

// Since when one document has followed another without a gap.
let unbrokenSince = Infinity;
let leftAt = Infinity;
let openedAt;

export function begin() {
  openedAt = performance.now();
  if (unbrokenSince === Infinity || openedAt > leftAt + LINGER_MS) unbrokenSince = openedAt;
  leftAt = Infinity;
  document.body.dataset.sight = "open";
  // A hidden tab gets no frames, and its time is not spent on the document.
  requestAnimationFrame(() => (openedAt = performance.now()));
}

export function leave() {
  leftAt = Math.min(leftAt, performance.now());
  document.body.dataset.sight = "leaving";
}

export function lose() {
  unbrokenSince = Infinity;
  document.body.dataset.sight = "none";
}

// `pressedAt` is the event's own time, since a key may have waited while the page was busy.
export const hadDocument = (pressedAt) => pressedAt >= unbrokenSince - ROUNDING_MS && pressedAt < leftAt + LINGER_MS;

export const secondsSpent = () => (performance.now() - openedAt) / 1000;
