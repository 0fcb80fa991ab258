// Words for what has no text of its own, and for states that only styles show.
const ICON_CLASS =
  /^(?:icon-tabler|tabler-icon|el-icon|lucide|feather|anticon|glyphicon|heroicon|icon|i-[a-z]+|fa|bi|ri|ph|ti|mdi|bxs?|la|pi|uil|ion)-(.+)$/;
const ICON_STYLE =
  /^(solid|regular|light|thin|bold|fill|brands|duotone|fw|xs|sm|md|lg|\d?xl|\d+x?|spin|pulse|icon|btn|button|only|wrap(per)?|container|tabler)$/;
const ICON_ATTRIBUTES = ["data-lucide", "data-feather", "data-icon", "icon"];
const ROW = "li, tr, article, [role=row], [role=listitem]";

/** @param {Element} icon */
function ownIconName(icon) {
  const classes = [...icon.classList].map((name) => ICON_CLASS.exec(name)?.[1]);
  return [
    ...ICON_ATTRIBUTES.map((name) => icon.getAttribute(name)),
    ...classes.filter((name) => !ICON_STYLE.test(name ?? "")),
    icon.getAttribute("data-testid")?.match(/^(.+)Icon$/)?.[1],
    icon.localName === "ion-icon" ? icon.getAttribute("name") : null,
    icon.localName === "use" ? (icon.getAttribute("href") ?? icon.getAttribute("xlink:href"))?.split("#")[1] : null,
  ].find(Boolean);
}

/**
 * What an element with no text shows, such as "trash icon", or "".
 * @param {Element} element
 */
function iconName(element) {
  if (element.childElementCount > 3) return "";
  const parts = [...[...element.querySelectorAll("*")].slice(0, 8), element];
  const written = parts
    .map((one) => one.getAttribute("alt") || one.ariaLabel || one.getAttribute("title"))
    .find(Boolean);
  const name = parts.map(ownIconName).find(Boolean);
  const words = name?.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/^icon-|-?\d$|-(icon|line|fill|outline)$/g, "");
  return clip(written || (words && `${words.replace(/[-_:]+/g, " ").toLowerCase()} icon`) || "");
}

/**
 * Such as "2 of 3", for one of several like elements side by side.
 * @param {Element} element
 */
function placeInRow(element) {
  const row = [...(element.parentElement ? childrenOf(element.parentElement) : [])].filter(
    (one) => one.localName === element.localName,
  );
  return row.length > 1 ? `${row.indexOf(element) + 1} of ${row.length}` : "";
}

/**
 * A field's label, even one that only stands before it.
 * @param {Element} field
 */
function nameOfField(field) {
  const ids = field.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const named = ids.map((id) => (id === field.id ? "" : document.getElementById(id)?.textContent)).join(" ");
  const beside = [field, field.parentElement].map((one) => one?.previousElementSibling);
  const loose = beside.find((one) => one?.matches("label:not([for], :has(input, select, textarea))"));
  return clip(named) || clip(labelOf(field)) || clip(loose?.textContent) || clip(field.ariaLabel);
}

/**
 * The start of the list row or card that a control is in, or else its form's heading.
 * @param {Element} control
 */
function rowOf(control) {
  const hasTwin = (/** @type {Element} */ one) =>
    one.classList.length > 0 &&
    [one.previousElementSibling, one.nextElementSibling].some((other) => other?.classList[0] === one.classList[0]);
  for (let [outer, level] = [control.parentElement, 0]; outer && level < 6; outer = outer.parentElement, level++) {
    const text = outer.matches(ROW) || hasTwin(outer) ? clip(shownText(outer), 400) : "";
    if (text.length > clip(control.textContent).length + 2) return text.length < 400 ? clip(text, 60) : "";
  }
  return clip(control.closest("form, dialog, [role=dialog]")?.querySelector("h1, h2, h3, legend")?.textContent, 60);
}

/**
 * Why an element that is displayed can't be seen all the same, or "".
 * @param {Element} element
 * @param {string} hoverable
 */
function whyUnseen(element, hoverable) {
  const { left, right, top, bottom, width, height } = element.getBoundingClientRect();
  if (height < 1 && width > 0 && element.firstChild && getComputedStyle(element).overflowY === "hidden") {
    return "collapsed";
  }
  if (width < 2 || height < 2 || element.matches("html, body, input, svg *")) return "";
  if (!element.checkVisibility({ opacityProperty: true })) return element.closest(hoverable) ? "" : "transparent";
  const isOut = (top >= innerHeight || bottom <= 0) && getComputedStyle(element).position === "fixed";
  // A carousel's track lies outside the window while one of its slides overflows into it.
  const isAside = left >= innerWidth || (right <= 0 && left + element.scrollWidth <= 0);
  return isOut || isAside ? "off screen" : "";
}

/**
 * @param {Element} element
 * @param {Element[]} loading
 */
function marksOf(element, loading) {
  const hasText = element.firstChild?.nodeType === Node.TEXT_NODE;
  return [
    loading.includes(element) && "loading",
    element instanceof HTMLImageElement && element.src && element.complete && !element.naturalWidth && "failed to load",
    hasText && getComputedStyle(element).textDecorationLine.includes("line-through") && "struck out",
  ].filter(Boolean);
}

/**
 * For a field, or for a button that has no text.
 * @param {Element} element
 * @param {{kind: string} | undefined} control
 */
function nameInOutline(element, control) {
  if (element.matches(`${FIELDS}, [role=combobox], [role=slider], [role=switch], [role=checkbox], [role=radio]`)) {
    return element.ariaLabel ? "" : nameOfField(element);
  }
  const isNamed = element.ariaLabel || element.getAttribute("title");
  if (!(control?.kind === "click" || element.matches("button")) || isNamed || element.textContent?.trim()) return "";
  const place = placeInRow(element);
  return iconName(element) || (place && element.querySelector("svg, img, i") ? `icon ${place}` : "");
}
