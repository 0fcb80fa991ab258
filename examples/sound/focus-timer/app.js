const STORAGE_KEY = "focus-timer";
const MODES = ["focus", "short", "long"];
const $ = (id) => document.getElementById(id);

const state = {
  lengths: { focus: 25, short: 5, long: 15 },
  rounds: 0,
  tasks: [
    { name: "Outline the report", done: false },
    { name: "Reply to email", done: false },
    { name: "Plan the day", done: true },
  ],
  ...JSON.parse(localStorage.getItem(STORAGE_KEY)),
};
let mode = "focus";
let secondsLeft = duration();
let ticker = null;

function save() {
  localStorage.setItem(STORAGE_KEY, JSON.stringify(state));
}

function duration() {
  return state.lengths[mode] * 60;
}

function renderTimer() {
  const pad = (n) => String(n).padStart(2, "0");
  $("clock").textContent = `${pad(Math.floor(secondsLeft / 60))}:${pad(secondsLeft % 60)}`;
  $("dial").style.setProperty("--left", `${(secondsLeft / duration()) * 100}%`);
  $("start").textContent = ticker ? "Pause" : "Start";
  $("reset").disabled = !ticker && secondsLeft === duration();
  $("rounds").textContent = `Focus rounds completed: ${state.rounds}`;
  document.body.dataset.mode = mode;
  for (const name of MODES) $(`mode-${name}`).disabled = name === mode;
}

function stop() {
  clearInterval(ticker);
  ticker = null;
}

function setMode(next) {
  stop();
  mode = next;
  secondsLeft = duration();
  renderTimer();
}

function finish() {
  if (mode !== "focus") return setMode("focus");
  state.rounds += 1;
  save();
  setMode(state.rounds % 4 === 0 ? "long" : "short");
}

function toggleTimer() {
  if (ticker) {
    stop();
  } else {
    const endsAt = Date.now() + secondsLeft * 1000;
    ticker = setInterval(() => {
      secondsLeft = Math.round((endsAt - Date.now()) / 1000);
      if (secondsLeft <= 0) finish();
      else renderTimer();
    }, 1000);
  }
  renderTimer();
}

function setTasks(tasks) {
  state.tasks = tasks;
  save();
  renderTasks();
}

function taskRow(task) {
  const row = $("task-template").content.cloneNode(true);
  row.querySelector("span").textContent = task.name;
  const box = row.querySelector("input");
  box.checked = task.done;
  box.addEventListener("change", () => {
    task.done = box.checked;
    save();
    renderSummary();
  });
  const remove = row.querySelector(".delete");
  remove.setAttribute("aria-label", `Delete ${task.name}`);
  remove.addEventListener("click", () => setTasks(state.tasks.filter((other) => other !== task)));
  return row;
}

function renderSummary() {
  const open = state.tasks.filter((task) => !task.done).length;
  $("remaining").textContent = `${open} ${open === 1 ? "task" : "tasks"} left`;
  $("clear-done").disabled = open === state.tasks.length;
}

function renderTasks() {
  $("tasks").replaceChildren(...state.tasks.map(taskRow));
  renderSummary();
}

function addTask(event) {
  event.preventDefault();
  const name = $("task-name").value.trim();
  $("task-error").textContent = name ? "" : "Enter a task name.";
  if (!name) return;
  $("task-name").value = "";
  setTasks([...state.tasks, { name, done: false }]);
}

function clearCompleted() {
  setTasks(state.tasks.filter((task) => !task.done));
}

function showSettings(open) {
  $("settings").hidden = !open;
  $("toggle-settings").setAttribute("aria-expanded", String(open));
  $("settings-error").textContent = "";
  for (const name of MODES) $(`length-${name}`).value = state.lengths[name];
}

function saveSettings(event) {
  event.preventDefault();
  const entries = MODES.map((name) => [name, Number($(`length-${name}`).value)]);
  if (entries.some(([, minutes]) => !Number.isInteger(minutes) || minutes < 1 || minutes > 90)) {
    $("settings-error").textContent = "Each length must be a whole number from 1 to 90.";
    return;
  }
  state.lengths = Object.fromEntries(entries);
  save();
  showSettings(false);
  setMode(mode);
}

for (const name of MODES) $(`mode-${name}`).addEventListener("click", () => setMode(name));
$("start").addEventListener("click", toggleTimer);
$("reset").addEventListener("click", () => setMode(mode));
$("skip").addEventListener("click", () => setMode(mode === "focus" ? "short" : "focus"));
$("task-form").addEventListener("submit", addTask);
$("clear-done").addEventListener("click", clearCompleted);
$("toggle-settings").addEventListener("click", () => showSettings($("settings").hidden));
$("settings").addEventListener("submit", saveSettings);

renderTimer();
renderTasks();
