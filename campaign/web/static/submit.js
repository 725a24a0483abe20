// Checks a run as soon as it is chosen, and submits it without leaving the page, so that a refusal keeps the form.

// A larger file would be slow to send twice; its check comes with the submission.
const MOST_BYTES_CHECKED_UNASKED = 64e6;

const form = document.querySelector("#submission");
const input = form.elements.file;
const findings = document.querySelector("#findings");
const sending = document.querySelector("#sending");
const [status, bar] = sending.children;
let underWay = null;

function warn(message) {
  const notice = Object.assign(document.createElement("p"), { className: "notice bad", role: "alert" });
  notice.textContent = message;
  findings.replaceChildren(notice);
}

function show(request, url) {
  const page = request.response;
  const found = page?.querySelector("#findings");
  if (request.status === 0) {
    warn("No answer came. See on your team's page whether the run is in; if not, choose the file again.");
  } else if (request.responseURL !== url && request.status === 200) {
    return location.assign(request.responseURL);
  } else if (found) {
    findings.replaceChildren(...found.children);
  } else {
    warn(page?.querySelector("main p")?.textContent ?? `The server answered with error ${request.status}.`);
  }
  findings.scrollIntoView({ block: "nearest" });
}

function send(path) {
  const url = new URL(path, location).href;
  const isCheck = url === new URL(form.dataset.check, location).href;
  const request = new XMLHttpRequest(); // fetch cannot report an upload's progress
  underWay?.abort();
  underWay = request;
  request.open("POST", url);
  request.responseType = "document";
  request.upload.onprogress = ({ loaded, total }) => Object.assign(bar, { max: total, value: loaded });
  request.upload.onload = () => {
    status.textContent = "Checking…";
    bar.removeAttribute("value");
  };
  request.onload = request.onerror = () => {
    sending.hidden = true;
    form.ariaBusy = null;
    show(request, url);
  };
  request.send(new FormData(form));
  form.ariaBusy = isCheck ? null : "true";
  findings.replaceChildren();
  status.textContent = "Sending…";
  sending.hidden = false;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!form.ariaBusy) send(event.submitter?.getAttribute("formaction") ?? form.action);
});

input.addEventListener("change", () => {
  if (form.ariaBusy) return;
  underWay?.abort();
  sending.hidden = true;
  findings.replaceChildren();
  const bytes = [...input.files].reduce((sum, file) => sum + file.size, 0);
  if (input.files.length && bytes <= MOST_BYTES_CHECKED_UNASKED) send(form.dataset.check);
});

// Choosing the same file again, once it is corrected, must count as a change.
input.addEventListener("click", () => {
  input.value = "";
  input.dispatchEvent(new Event("change"));
});
