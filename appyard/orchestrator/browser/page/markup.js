// The page as markup with no code or styling, one node a line.
const MAX_DOM = 2_000_000;

/** Shows what was typed or ticked, marks what can't be seen as `hidden`, and gives controls their `ref`. */
function markup(controls, hoverable) {
  const escape = (text) => text.replace(/[&<"\n]/g, (c) => ({ "&": "&amp;", "<": "&lt;", '"': "&quot;", "\n": "&#10;" })[c]);
  const lines = [];
  const loading = indicators();
  (function write(node, isInHidden, isInUnseen) {
    if (node.nodeType === Node.TEXT_NODE && node.data.trim()) lines.push(escape(node.data.trim().replace(/\s+/g, " ")));
    if (node.nodeType !== Node.ELEMENT_NODE || /^(script|style|link|meta|noscript|template)$/.test(node.localName)) return;
    const attributes = new Map(node.getAttributeNames().map((name) => [name, node.getAttribute(name)]));
    if (/^(input|textarea|select)$/.test(node.localName)) {
      attributes.set("value", node.value).delete("checked");
      if (node.checked) attributes.set("checked", "");
    }
    attributes.delete("ref");
    attributes.delete("hidden");
    const isHidden =
      !isInHidden &&
      !node.checkVisibility({ visibilityProperty: true }) &&
      !/^(head|title|option|optgroup)$/.test(node.localName) &&
      getComputedStyle(node).display !== "contents";
    if (isHidden) attributes.set("hidden", "");
    if (controls.has(node)) attributes.set("ref", refOf(node));
    const unseen = isInHidden || isHidden || isInUnseen ? "" : whyUnseen(node, hoverable);
    const ours = isInHidden || isHidden ? {} : { "ay-name": nameInOutline(node, controls.get(node)), "ay-unseen": unseen, "ay-marks": marksOf(node, loading).join(", ") };
    for (const name of ["ay-name", "ay-unseen", "ay-marks"]) ours[name] ? attributes.set(name, ours[name]) : attributes.delete(name);
    const kept = [...attributes].filter(([name]) => !/^(on|style$|data-appyard)|["=]/.test(name));
    lines.push(`<${node.localName}${kept.map(([name, value]) => ` ${name}="${escape(value.slice(0, 300))}"`).join("")}>`);
    for (const child of [...(node.shadowRoot?.childNodes ?? []), ...node.childNodes]) write(child, isInHidden || isHidden, isInUnseen || unseen);
    lines.push(`</${node.localName}>`);
  })(document.documentElement ?? document, false);
  return lines.join("\n").slice(0, MAX_DOM).toWellFormed();
}

/** Whether the page shows nothing at all. */
function isBlank() {
  if (document.body?.innerText?.trim()) return false;
  return ![...elementsIn(document.body ?? document)].some((element) => {
    const { width, height } = element.getBoundingClientRect();
    if (!width || !height) return false;
    const { backgroundColor, backgroundImage } = getComputedStyle(element);
    const isPainted = backgroundImage !== "none" || backgroundColor !== "rgba(0, 0, 0, 0)";
    return element.shadowRoot || element.matches("canvas, img, svg, video, iframe, input, button, textarea, select") || (isPainted && width < innerWidth);
  });
}
