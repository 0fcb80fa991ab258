// Puts an app's page together. Every piece of evidence has an address: #step-3, #state-s2, #line-app.js:7.
function follow() {
  const [, kind, name] = location.hash.match(/^#(step|state|line)-(.+)$/) ?? [];
  if (kind !== "state") byId("state")?.close();
  if (kind === "state") showState(name);
  if (kind === "line") findPlace(decodeURIComponent(name))?.();
  if (kind === "step" && data.steps.length) showStep(Number(name) || 0), byId("player").scrollIntoView();
}

if (data.steps.length) startPlayer();
if (byId("curve")) drawToFit(byId("curve"), drawCurve);
if (byId("graph")) drawToFit(byId("graph"), drawGraph);
byId("files")?.append(...files.map((file) => file.box));
for (const place of document.querySelectorAll("[data-place]")) place.replaceWith(placeLink(place.textContent));

addEventListener("hashchange", follow);
addEventListener("click", ({ target }) => {
  if (target === byId("state")) target.close();
  else if (target.closest("a")?.getAttribute("href") === location.hash) follow();
});
follow();
