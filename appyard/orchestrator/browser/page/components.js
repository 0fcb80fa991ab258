// The app's own functions behind a library's control. Radix and the like put their own listener on the
// element, and call a property of the component around it.

/** @type {Record<string, string>} */
const PROPERTY_EVENTS = {
  onClick: "click",
  onSelect: "click",
  onOpenChange: "click",
  onPressedChange: "click",
  onCheckedChange: "click",
  onValueChange: "click",
  onValueCommit: "click",
  onChange: "change",
};
const PARTS_OF_A_GROUP = "[role=radio], [role=tab], [role=slider], [role=option], [role=gridcell], [role=gridcell] > *";

/**
 * As `listenersOn` gives them.
 * @param {Element} element
 */
function componentListeners(element) {
  const key = Object.keys(element).find((name) => name.startsWith("__reactFiber"));
  if (!key) return [];
  const isPart = element.matches(PARTS_OF_A_GROUP);
  const found = [];
  let elementsToPass = isPart ? 7 : 0;
  for (let fiber = Reflect.get(element, key).return; fiber; fiber = fiber.return) {
    const isElement = typeof fiber.type === "string";
    if (isElement && (found.length || elementsToPass-- <= 0)) break;
    for (const name of isElement ? [] : isPart ? ["onValueChange", "onSelect"] : Object.keys(PROPERTY_EVENTS)) {
      const listener = fiber.memoizedProps?.[name];
      const isApps = typeof listener === "function" && detailsOf(listener).counter !== null;
      if (isApps) found.push({ event: PROPERTY_EVENTS[name], listener });
    }
  }
  return found;
}
