// The run's table of apps. Only a page of rows is ever built, so thousands of apps stay quick.
const PAGE = 100;
const [search, statusFilter, more] = ["search", "status", "more"].map(byId);
const words = Object.fromEntries([...statusFilter.options].map((option) => [option.value, option.text]));
const collator = new Intl.Collator("en", { numeric: true });
const hasScores = Boolean(document.querySelector("[data-key=workflow_score]"));
const view = { key: "id", direction: 1, shown: PAGE };

for (const app of data) app.text = [app.id, app.model, app.task, app.stack, app.reason].join(" ").toLowerCase();

function row(app) {
  const href = `apps/${app.id}.html`;
  const picture = app.has_thumbnail ? html("img", { loading: "lazy", alt: "", src: `thumbnails/${app.id}.jpg` }) : html("i");
  const name = html("span", {}, app.id, app.reason && html("small", {}, app.reason));
  const number = (value) => html("td", { class: "number wide" }, String(value));
  return html(
    "tr",
    {},
    html("th", { scope: "row" }, html("a", { href, class: "pictured" }, picture, name)),
    html("td", { class: "wide" }, app.stack ?? "–"),
    html("td", {}, html("span", { class: `badge ${app.status}` }, words[app.status])),
    hasScores ? html("td", { class: "number" }, app.workflow_score?.toFixed(1) ?? "–") : [],
    html("td", { class: "number" }, meter(app.coverage)),
    [app.states, app.findings, app.seconds.toFixed(1)].map(number),
  );
}

/** What is unknown comes last, whichever way the column is sorted. */
function compare(one, other) {
  const [a, b] = [one[view.key], other[view.key]];
  if (a == null || b == null) return (a == null) - (b == null);
  return view.direction * (typeof a === "number" ? a - b : collator.compare(a, b));
}

function render() {
  const terms = search.value.toLowerCase().split(/\s+/);
  const fits = (app) => [app.status, ""].includes(statusFilter.value) && terms.every((term) => app.text.includes(term));
  const matches = data.filter(fits).sort(compare);
  byId("table").tBodies[0].replaceChildren(...matches.slice(0, view.shown).map(row));
  byId("matches").textContent = matches.length < data.length ? `${matches.length} of ${data.length}` : "";
  more.hidden = matches.length <= view.shown;
  for (const button of document.querySelectorAll("[data-key]")) {
    button.parentNode.ariaSort = button.dataset.key === view.key ? (view.direction > 0 ? "ascending" : "descending") : null;
  }
}

const change = (changes) => (Object.assign(view, { shown: PAGE }, changes), render());
search.oninput = statusFilter.onchange = () => change({});
more.onclick = () => change({ shown: view.shown + PAGE });
addEventListener("click", ({ target: { dataset } }) => {
  if (dataset.key) change({ key: dataset.key, direction: dataset.key === view.key ? -view.direction : 1 });
  if (dataset.search) (search.value = dataset.search), change({});
});
render();
