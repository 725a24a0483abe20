// Calls to the JSON API from our own pages, with the session's cookie and CSRF token.

const meta = (name) => document.querySelector(`meta[name="${name}"]`);

function send(url, { json, headers, ...options }) {
  const all = { "X-CSRFToken": meta("csrf-token")?.content ?? "", ...headers };
  if (json === undefined) return fetch(url, { ...options, headers: all });
  all["Content-Type"] = "application/json";
  return fetch(url, { method: "POST", ...options, headers: all, body: JSON.stringify(json) });
}

// Like fetch; `json` is posted as the body. Status 401 means that the page's own person must sign in again.
export async function api(url, options = {}) {
  const response = await send(url, options);
  if (response.status !== 400 || (await response.clone().json().catch(() => ({}))).error !== "csrf") return response;

  // A sign-in in another tab renewed the token. Take it only if it is the same person's.
  const answer = await fetch("/api/v1/me");
  if (!answer.ok) return answer;
  const caller = await answer.json();
  if (caller.name !== meta("person").content) {
    return Response.json({ error: "unauthorized", message: "Someone else is signed in." }, { status: 401 });
  }
  meta("csrf-token").content = caller.csrf_token;
  return send(url, options);
}
