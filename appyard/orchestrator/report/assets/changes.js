// What a step did to the page, for the player.

/**
 * @typedef {{step: number | null, changes: string[]}} Late
 * @typedef {object} Step What the report keeps of a line of trace.jsonl. Empty fields are left out.
 * @property {string} [screenshot]
 * @property {string[]} [changes]
 * @property {Late[]} [late]
 * @property {keyof typeof REDRAWN} [redrawn]
 * @property {[number, number]} [window]
 * @property {{x: number, y: number, width: number, height: number}} [box]
 * @property {boolean} [is_box_gone]
 * @property {{name: string, size: number | null, head: string[]}[]} [files]
 * @property {{to: string, text: string}[]} [mail]
 * @property {string[]} [passing]
 * @property {string[]} [unfinished]
 * @property {string} [validation]
 */

const REDRAWN = {
  canvas: "The drawing on a canvas changed.",
  page: "The text is the same, and the page looks different.",
  scrolled: "The page scrolled.",
  unknown: "No change in the text.",
};

/**
 * Outlines the target on the picture, dashed where it has since left the page.
 * @param {Step} step
 */
function markTarget({ box, window: size, is_box_gone }) {
  const overlay = byId("target");
  overlay?.setAttribute("viewBox", `0 0 ${size?.join(" ") ?? "1 1"}`);
  const mark = box && size && svg("rect", { ...box, rx: 4, class: is_box_gone ? "gone" : "" });
  overlay?.replaceChildren(mark || "");
}

/**
 * Each as a name and a text.
 * @param {Step} step
 */
function sideEffects({ files = [], mail = [], passing = [], unfinished = [], validation }) {
  return [
    ...files.map(({ name, size, head }) => [
      "download",
      [size === null ? name : `${name}, ${plural(size, "byte")}`, ...head].join("\n"),
    ]),
    ...mail.map(({ to, text }) => ["mail", `To: ${to}\n${text}`]),
    ...passing.map((text) => ["for a moment", text]),
    ...unfinished.map((name) => ["unanswered", name]),
    ...(validation ? [["refused", validation]] : []),
  ];
}

/** @param {number} number */
function changesAt(number) {
  /** @type {Step[]} */
  const steps = data.steps;
  const { screenshot, changes = [], late = [], redrawn } = steps[number] ?? {};
  if (!number || !screenshot) return "";
  const list = (/** @type {string[]} */ lines) =>
    html(
      "ul",
      { class: "changes" },
      lines.map((line) => html("li", { class: line[0] === "+" ? "came" : "went" }, line)),
    );
  /** @type {(words: string, step: number, lines: string[]) => Element[]} */
  const linked = (words, step, lines) => [
    html("p", { class: "quiet" }, words, html("a", { href: `#step-${step}` }, `step ${step}`)),
    list(lines),
  ];
  const later = steps.flatMap((other, at) =>
    (other.late ?? []).filter(({ step }) => step === number).map((one) => linked("Later, at ", at, one.changes)),
  );
  const own = changes.filter((line) => !late.some((one) => one.changes.includes(line)));
  const note = redrawn ? REDRAWN[redrawn] : changes.length ? "" : "No visible change.";
  return html(
    "div",
    {},
    note && html("p", { class: "quiet" }, note),
    list(own),
    later,
    late.map(({ step, changes: lines }) =>
      step === null
        ? [html("p", { class: "quiet" }, "Before the action"), list(lines)]
        : linked("Arrived late, from ", step, lines),
    ),
  );
}
