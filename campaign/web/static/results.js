// Sorting and filtering for the results tables. It needs no server, so the static site has it too.

const collator = new Intl.Collator(undefined, { numeric: true });

function sortRows(table, heading) {
  const numeric = heading.classList.contains("number");
  const text = (row) => row.cells[heading.cellIndex].textContent.trim();
  const key = (row) => (numeric ? parseFloat(text(row).replace(/^<.*/, "0")) : text(row));
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  const rows = [...table.tBodies[0].rows].map((row) => ({ row, key: key(row), text: text(row) }));
  rows.sort((a, b) => {
    // What has no number goes last, whichever the direction.
    const missing = Number.isNaN(a.key) - Number.isNaN(b.key);
    const order = numeric && !Number.isNaN(a.key) ? a.key - b.key : collator.compare(a.text, b.text);
    return missing || sign * order;
  });
  table.tBodies[0].append(...rows.map(({ row }) => row));
  for (const other of table.tHead.rows[0].cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
}

for (const heading of document.querySelectorAll("[data-sortable] thead th:not([data-unsorted])")) {
  const button = Object.assign(document.createElement("button"), { type: "button" });
  button.append(...heading.childNodes);
  button.addEventListener("click", () => sortRows(heading.closest("table"), heading));
  heading.append(button);
}

function withFilters(address, filters) {
  const url = new URL(address, location.href);
  url.searchParams.delete("where");
  for (const { name, value } of filters) url.searchParams.append("where", `${name}=${value}`);
  return url.href;
}

function filterRows(selects) {
  const filters = selects.filter((select) => select.value);
  const rows = [...document.querySelectorAll("[data-answers]")];
  for (const row of rows) {
    const answers = JSON.parse(row.dataset.answers);
    row.hidden = !filters.every(({ name, value }) => answers[name].includes(value));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  document.querySelector("[data-count]").textContent = filters.length ? `${shown} of ${rows.length} runs match.` : "";
  for (const link of document.querySelectorAll("[data-follows-filters] a, #board thead a")) {
    link.href = withFilters(link.href, filters);
  }
  for (const image of document.querySelectorAll("[data-follows-filters] img")) {
    image.closest("figure").hidden = !shown;
    if (shown) image.src = withFilters(image.src, filters);
  }
  history.replaceState(null, "", withFilters(location.href, filters));
}

const panel = document.querySelector("[data-filters]");
if (panel) {
  const selects = [...panel.querySelectorAll("select")];
  const asked = new URLSearchParams(location.search).getAll("where");
  for (const select of selects) {
    const given = asked.find((each) => each.startsWith(`${select.name}=`));
    if (given) select.value = given.slice(select.name.length + 1);
  }
  panel.hidden = false;
  panel.addEventListener("change", () => filterRows(selects));
  if (asked.length) filterRows(selects);
}
