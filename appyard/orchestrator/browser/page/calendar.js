// Reading a calendar by what it shows, as each library marks its days up differently.
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const NAMED_MONTH = new RegExp(`(${MONTHS.join("|")})[a-z]*\\W{0,3}(\\d{4})`, "i");
const NUMBERED_MONTH = /(\d{4})\s*[年년/.-]\s*(\d{1,2})/;
const TURNS = { next: /next|forward|right|[›>→]|下|次/i, previous: /prev|back|left|[‹<←]|上|前/i };

/**
 * The first run of numbers from 1 to a month's end, leaving out any week numbers between them.
 * @param {Element[]} cells
 */
function daysAmong(cells) {
  /** @type {Element[]} */
  let days = [];
  for (const cell of cells) {
    const number = Number(cell.textContent);
    if (number === days.length + 1) days.push(cell);
    else if (number === 1 && days.length > 27) break;
    else if (number === 1) days = [cell];
  }
  return days.length > 27 ? days : [];
}

/**
 * Counted from January of the year 0, or null.
 * @param {HTMLElement} element
 */
function monthShownIn(element) {
  const chosenIn = [...element.querySelectorAll("select")].map((one) => one.selectedOptions[0]?.label).join(" ");
  const text = chosenIn || shownText(element);
  const [named, numbered] = [NAMED_MONTH.exec(text), NUMBERED_MONTH.exec(text)];
  if (named) return Number(named[2]) * 12 + MONTHS.indexOf(String(named[1]).toLowerCase());
  return numbered && Number(numbered[1]) * 12 + Number(numbered[2]) - 1;
}

/**
 * @param {Element} calendar
 * @param {RegExp} words
 */
function turningButtons(calendar, words) {
  const about = (/** @type {Element} */ one) =>
    one.ariaLabel || one.getAttribute("title") || `${one.getAttribute("name")} ${iconName(one)} ${one.textContent}`;
  const inClass = (/** @type {Element} */ one) => words.test(/\b(next|prev)/.exec(one.className)?.[0] ?? "");
  const buttons = shownIn(calendar, "button:enabled, [role=button], a").filter(
    (one) => words.test(about(one)) || inClass(one),
  );
  const isYear = (/** @type {Element} */ one) =>
    /year|super|double|[«»年]/i.test(inClass(one) ? one.className : about(one));
  const [month, year] = [buttons.find((one) => !isYear(one)), buttons.find(isYear)];
  return { month: month ? selectorOf(month) : null, year: year ? selectorOf(year) : null };
}

/** The calendar in the trigger, or the one that it brought up. Null if there is none. */
function readCalendar() {
  const isNumber = (/** @type {Element} */ one) => /^\s*\d\d?\s*$/.test(one.firstChild?.nodeValue ?? "");
  const cells = shownIn(document.body, "*").filter((one) => isNumber(one) && !one.closest("select"));
  const days = daysAmong(cells.filter((one) => trigger?.contains(one) || !shownBefore.has(one)));
  const closed = days.flatMap((day, place) => (day.closest(":disabled, [aria-disabled=true]") ? [place + 1] : []));
  let month = null;
  for (let outer = days[0]?.parentElement; outer && outer !== document.body; outer = outer.parentElement) {
    month ??= outer.contains(days.at(-1) ?? null) ? monthShownIn(outer) : null;
    const [next, previous] = [turningButtons(outer, TURNS.next), turningButtons(outer, TURNS.previous)];
    if (month !== null && (next.month || previous.month))
      return { month, days: days.map(selectorOf), closed, next, previous };
  }
  return month === null ? null : { month, days: days.map(selectorOf), closed };
}

/**
 * The button beside a date field that opens its calendar.
 * @param {Element} field
 */
function calendarButton(field) {
  const around = field.matches("input") ? field.parentElement : (field.closest("[role=group]") ?? field);
  const isOpener = (/** @type {Element} */ one) => /date|calendar/i.test(`${one.ariaLabel} ${iconName(one)}`);
  const isSmall = around && around.clientHeight < 100;
  const button = isSmall ? shownIn(around, "button").find(isOpener) : null;
  return button ? selectorOf(button) : null;
}
