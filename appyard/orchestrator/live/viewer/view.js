const byId = (id) => document.getElementById(id);
const picture = byId("screen");
const socket = new WebSocket(new URL("socket", location.href.replace(/^http/, "ws")));
const send = (message) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message));
const element = (tag, ...children) => {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
};

function showState(text, isLive) {
  Object.assign(byId("state"), { textContent: text, className: isLive ? "badge ok" : "badge" });
  picture.classList.toggle("stale", !isLive);
}

function showStatus(status) {
  showState(status ? "live" : "not running", Boolean(status));
  if (!status) return;
  byId("url").textContent = status.url;
  byId("clock").hidden = !status.has_clock;
  byId("runs").checked = !status.is_paused;
  byId("coverage").hidden = !status.coverage;
  for (const [name, { covered, total }] of Object.entries(status.coverage ?? {})) {
    byId(name).firstChild.textContent = `${covered} of ${total}`;
    byId(name).lastChild.value = covered / (total || 1);
  }
  const item = ([head, ...more]) => element("li", head, ...more.map((line) => element("small", line)));
  byId("log").replaceChildren(...status.steps.reverse().map(item));
}

socket.onclose = () => showState("closed", false);
socket.onmessage = ({ data }) => {
  if (typeof data === "string") return showStatus(JSON.parse(data));
  URL.revokeObjectURL(picture.src);
  Object.assign(picture, { src: URL.createObjectURL(new Blob([data], { type: "image/jpeg" })), hidden: false });
};
byId("runs").onchange = ({ target }) => send({ is_paused: !target.checked });

function pointer(type, event) {
  const box = picture.getBoundingClientRect();
  const within = (share) => Math.min(Math.max(share, 0), 1);
  const button = ["left", "middle", "right"][event.button] ?? "left";
  return { type, x: within((event.clientX - box.x) / box.width), y: within((event.clientY - box.y) / box.height), button, clicks: event.detail || 1 };
}

// Moves and wheel turns come faster than a page can take them, so each is gathered for a moment.
let move, wheel;
setInterval(() => (move &&= void send(move)), 40);
setInterval(() => (wheel &&= void send({ ...wheel, dy: Math.round(wheel.dy) })), 200);
let isDown = false;
picture.onmousedown = (event) => ((isDown = true), (move = null), send(pointer("down", event)));
addEventListener("mousemove", (event) => (isDown || event.target === picture) && (move = pointer("move", event)));
addEventListener("mouseup", (event) => isDown && ((isDown = false), (move = null), send(pointer("up", event))));
picture.oncontextmenu = () => false;
picture.onwheel = (event) => {
  event.preventDefault();
  wheel = { ...pointer("wheel", event), dy: (wheel?.dy ?? 0) + event.deltaY * (event.deltaMode ? 20 : 1) };
};

// A key may go down as `A` and come up as `a`, or never come up if the focus leaves.
const held = new Map();
const release = (code) => held.has(code) && (send({ type: "keyup", key: held.get(code) }), held.delete(code));
picture.onkeydown = (event) => {
  event.preventDefault();
  if (!held.has(event.code)) held.set(event.code, event.key);
  send({ type: "keydown", key: held.get(event.code) });
};
picture.onkeyup = ({ code }) => release(code);
picture.onblur = () => [...held.keys()].forEach(release);
