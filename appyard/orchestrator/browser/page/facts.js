// Tells the host what it needs for deciding who is at fault, and can't see from outside.

/** @param {string} name */
const reportFact = (name) => log(`__appyard__ fact:${name}`);

/** Whether the page wrote this document itself, as a playground writes its preview. */
function isGenerated() {
  if (self === top) return false;
  if (!/^https?:$/.test(location.protocol)) return true;
  return frameElement !== null && !frameElement.getAttribute("src");
}

listen(
  "error",
  (event) => {
    if (event.target instanceof HTMLScriptElement && event.target.type === "module") {
      const { src } = event.target;
      if (!src || src.startsWith(`${location.origin}/`)) reportFact("module_failed");
    } else if (event instanceof ErrorEvent && (isGenerated() || /^(blob|data):/.test(event.filename))) {
      reportFact("generated");
    }
  },
  true,
);
listen("unhandledrejection", () => isGenerated() && reportFact("generated"));
