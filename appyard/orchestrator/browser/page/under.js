// The control at a point of the window, or else the element there.
([left, top]) => {
  const hit = document.elementFromPoint(left, top);
  const element = hit?.closest("a, button, input, select, textarea, label, summary, [role=button], [draggable=true]") ?? hit;
  if (!element) return null;
  const { x, y, width, height } = element.getBoundingClientRect();
  return { selector: __appyard__.selectorOf(element), is_canvas: element.matches("canvas, iframe"), x, y, width, height };
}
