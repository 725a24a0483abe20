// The size of the document's text, which this browser remembers.

const NAME = "campaign/text-size";
const [SMALLEST, USUAL, LARGEST] = [14, 19, 32];

let size = Number(localStorage.getItem(NAME)) || USUAL;

const apply = () => document.documentElement.style.setProperty("--text-size", `${size / 16}rem`);

export function resize(by) {
  size = Math.max(SMALLEST, Math.min(size + by, LARGEST));
  apply();
  localStorage.setItem(NAME, size);
}

apply();
