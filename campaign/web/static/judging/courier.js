// Carries the outbox to the server in order, and keeps trying.
//
// A change is { path, body, label, ... }. It leaves the outbox when the server acknowledges it. One that the server
// refuses stays, with the `refusal`, until its owner decides. Two tabs may send the same change: its key makes it
// count once.

import * as outbox from "./outbox.js";
import { setup } from "./page.js";
import { confirmIdentity, post } from "./server.js";

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 5000;

const otherTabs = new BroadcastChannel(setup.store);
const listeners = { status: [], added: [], saved: [], refused: [], drained: [] };
let running = false;
let wanted = false;
let retry;
let delay = FIRST_RETRY_MS;

// `trouble` is null, a Failure's kind, or "storage".
export const status = { changes: [], trouble: null };

// "drained" listeners are awaited, and one that fails is retried as a delivery is.
export const on = (event, listener) => listeners[event].push(listener);

const tell = (event, ...details) => Promise.all(listeners[event].map((listener) => listener(...details)));

function announce(event, ...details) {
  otherTabs.postMessage([event, ...details]);
  tell(event, ...details, true);
}

export async function waiting() {
  status.changes = await outbox.all();
  tell("status");
  return status.changes.filter((change) => !change.refusal);
}

// Resolves once the change is on this device's disk.
export async function send(change) {
  await outbox.add(change);
  status.changes.push(change);
  tell("status");
  announce("added", change);
  deliver();
}

export async function sendAgain(change) {
  await outbox.amend(change.id, { refusal: null });
  announce("added", change);
  deliver();
}

export async function discard(change) {
  await outbox.remove(change.id);
  announce("status");
  await waiting();
}

// The undo of a change that did not count must not be sent: it would take back another judgment instead.
async function dropUndoOf(change) {
  const undo = (await outbox.all()).find((later) => later.undoes === change.body.key);
  if (undo) await outbox.remove(undo.id);
  return Boolean(undo);
}

async function deliverOne(change) {
  try {
    const answer = await post(change.path, change.body);
    if (answer.status === "superseded") await dropUndoOf(change);
    await outbox.remove(change.id);
    report(null);
    announce("saved", change, answer);
  } catch (failure) {
    if (failure.kind !== "refused") throw failure;
    if (await dropUndoOf(change)) await outbox.remove(change.id);
    else await outbox.amend(change.id, { refusal: failure.message });
    announce("refused", change);
  }
}

export async function deliver() {
  wanted = true;
  if (running) return;
  running = true;
  clearTimeout(retry);
  try {
    while (wanted) {
      wanted = false;
      if (status.trouble) await confirmIdentity();
      for (let change; (change = (await waiting())[0]); ) await deliverOne(change);
      await tell("drained");
    }
    report(null);
  } catch (failure) {
    fail(failure);
  }
  running = false;
}

export function fail(failure) {
  if (!failure.kind) console.error(failure);
  report(failure.kind ?? "storage");
  clearTimeout(retry);
  retry = setTimeout(deliver, delay);
  delay = Math.min(2 * delay, LONGEST_RETRY_MS);
}

function report(trouble) {
  if (!trouble) delay = FIRST_RETRY_MS;
  status.trouble = trouble;
  tell("status");
}

otherTabs.onmessage = ({ data: [event, ...details] }) => {
  tell(event, ...details, false);
  waiting().catch(fail);
  // If that tab closes before it has delivered, this one takes over.
  clearTimeout(retry);
  retry = setTimeout(deliver, FIRST_RETRY_MS);
};

const comeBack = () => document.hidden || confirmIdentity().then(deliver, fail);
for (const event of ["online", "offline", "focus"]) addEventListener(event, comeBack);
document.addEventListener("visibilitychange", comeBack);
addEventListener("pageshow", (event) => event.persisted && location.reload());
