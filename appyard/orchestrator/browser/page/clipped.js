// The controls that lie beyond the window's right edge, where no scrolling brings them into view.

/** @param {Element} control */
function isClipped(control) {
  const width = document.documentElement.clientWidth;
  const { left, width: own } = control.getBoundingClientRect();
  if (own < 2 || left < width - 4 || !control.checkVisibility({ opacityProperty: true, visibilityProperty: true })) {
    return false;
  }
  let isCut = false;
  for (let outer = /** @type {Element | null} */ (control); outer; outer = outer.parentElement) {
    const { overflowX, position, transform, translate, animationName } = getComputedStyle(outer);
    // A drawer, a carousel or a ticker is moved into view by other means.
    const isMoved = transform !== "none" || translate !== "none" || animationName !== "none";
    const isPlaced = /absolute|fixed/.test(position) && outer.getBoundingClientRect().left >= width - 4;
    if (isMoved || isPlaced || outer.matches("[class*=carousel i], [class*=slide i], [aria-hidden=true]")) return false;
    if (!isCut && /auto|scroll/.test(overflowX) && outer.scrollWidth > outer.clientWidth) return false;
    isCut ||= outer !== control && (/hidden|clip/.test(overflowX) || position === "fixed");
  }
  return isCut;
}

function clipped() {
  const found = [...document.querySelectorAll("a[href], button, input, select, textarea")].filter(isClipped);
  return found.slice(0, 20).map(selectorOf);
}
