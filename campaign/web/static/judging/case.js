// The adjudicator's page: the same reading aids and keys as the assessors have, around an ordinary form.

import * as hits from "./hits.js";
import { listen } from "./keys.js";
import { byId, setup } from "./page.js";
import { paint } from "./passages.js";
import { setDocument } from "./reader.js";
import { resize } from "./text-size.js";

const commands = {
  grade: (event, grade) => document.querySelector(`[data-grade="${grade}"]`).click(),
  skip: () => byId("skip").click(),
  list: () => byId("list").click(),
  back: () => history.back(),
  note: () => byId("note")?.focus(),
  leaveBox: () => byId("pane").focus(),
  nextHit: () => hits.jump(1),
  previousHit: () => hits.jump(-1),
  larger: () => resize(1),
  smaller: () => resize(-1),
};

listen((command, event, grade) => commands[command]?.(event, grade));
for (const button of document.querySelectorAll("[data-command]")) button.onclick = commands[button.dataset.command];
for (const button of document.querySelectorAll("[data-grade]")) {
  // The second half of a double click is no ruling on the next pair.
  button.addEventListener("click", (event) => event.detail === 2 && event.preventDefault());
}

setDocument(byId("document"), setup.display);
paint(setup.passages);
hits.reset();
byId("pane").focus();
