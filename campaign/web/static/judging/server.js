// Requests to the track's API, and what kind of failure each one was.

import { api } from "../api.js";
import { setup } from "./page.js";

const SAVE_TIMEOUT_MS = 15_000;
const LOAD_TIMEOUT_MS = 60_000;
// Sending the same again would get the same answer.
const FINAL_STATUSES = [403, 404, 409, 413, 422];

// `kind` is "offline", "signed-out", "stranger" (someone else has signed in) or "refused".
export class Failure extends Error {
  constructor(kind, message = kind) {
    super(message);
    this.kind = kind;
  }
}

// An answer that is not JSON comes from a proxy or a hotel's sign-in page, whatever its status.
async function exchange(url, json) {
  try {
    const headers = { "X-Assessor": setup.person.id };
    const signal = AbortSignal.timeout(json ? SAVE_TIMEOUT_MS : LOAD_TIMEOUT_MS);
    const response = await api(url, { json, headers, signal });
    return { status: response.status, body: await response.json() };
  } catch {
    throw new Failure("offline");
  }
}

export async function confirmIdentity() {
  const { status, body } = await exchange("/api/v1/me");
  if (status !== 200) throw new Failure(status === 401 ? "signed-out" : "offline");
  if (body.name !== setup.person.name) throw new Failure("stranger");
}

async function request(url, json) {
  const { status, body } = await exchange(url, json);
  if (status === 200) return body;
  const isFinal = FINAL_STATUSES.includes(status) && body.error;
  // A refusal that was meant for someone else says nothing of this person's change.
  if (isFinal || status === 401) await confirmIdentity();
  throw isFinal ? new Failure("refused", body.message) : new Failure("offline");
}

export const get = (path, query) => request(`${setup.api}/${path}?${new URLSearchParams(query)}`);

export async function post(path, json) {
  const answer = await request(`${setup.api}/${path}`, json);
  if (answer.topic !== json.topic) throw new Failure("offline");
  return answer;
}
