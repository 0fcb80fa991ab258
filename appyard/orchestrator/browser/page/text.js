// The text that a person could read in an element, with what its fields hold.
(root) => {
  const SEEN = { opacityProperty: true, visibilityProperty: true };
  const WITHOUT_TEXT = /^(password|hidden|checkbox|radio|file|range|color|image)$/;

  function read(node, isSeen) {
    if (node.nodeType === Node.TEXT_NODE) return isSeen ? node.data : "";
    if (node.nodeType !== Node.ELEMENT_NODE) return "";
    const { display } = getComputedStyle(node);
    if (display === "none") return "";
    // An element with no box of its own is as visible as its parent.
    if (display !== "contents") isSeen = node.checkVisibility(SEEN);
    if (node.matches("input, textarea")) return isSeen && !WITHOUT_TEXT.test(node.type) ? ` ${node.value} ` : "";
    if (node.matches("select")) return isSeen ? ` ${[...node.selectedOptions].map((option) => option.label).join(" ")} ` : "";
    const slotted = node.assignedNodes?.() ?? [];
    const isShut = node.matches("details:not([open])");
    const children = slotted.length ? slotted : [...(node.shadowRoot ?? node).childNodes];
    const text = children.map((child) => read(child, isSeen && !isShut)).join("");
    return /^(inline|contents)$/.test(display) && !node.matches("br") ? text : ` ${text} `;
  }

  return read(root, root.checkVisibility(SEEN));
}
