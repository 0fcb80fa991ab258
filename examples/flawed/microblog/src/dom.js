export function h(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export function notify(text) {
  document.querySelector("#notice").textContent = text;
}

/** Shows what an action throws. */
export const guarded = (action) => async (event) => {
  event.preventDefault();
  notify("");
  try {
    await action(event);
  } catch (error) {
    notify(error.message);
  }
};

export const field = (label, name, more) => h("label", {}, label, h("input", { name, required: true, ...more }));

export function form(id, title, fields, submit) {
  const onsubmit = guarded((event) => submit(Object.fromEntries(new FormData(event.target))));
  return h("form", { id, onsubmit }, fields, h("button", {}, title));
}

export const button = (className, title, action) => h("button", { className, onclick: guarded(action) }, title);
