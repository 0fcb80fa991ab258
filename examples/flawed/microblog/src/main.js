import { entrance, settings } from "./account.js";
import { currentProfile, supabase } from "./backend.js";
import { button, h, notify } from "./dom.js";
import { home, profile, search } from "./posts.js";

const PAGES = { home, search, profile, settings };
let latest = 0;

async function signOut() {
  await supabase.auth.signOut({ scope: "local" });
  await render();
}

function links(me) {
  const link = (href, text) => h("a", { href }, text);
  const pages = [link("#home", "Home"), link("#search", "Search"), link("#settings", "Settings")];
  return [...pages, link(`#profile/${me.username}`, `@${me.username}`), button("sign-out", "Sign out", signOut)];
}

async function render() {
  const turn = ++latest;
  const [name, argument = ""] = location.hash.slice(1).split("/");
  const me = await currentProfile();
  const parts = me ? await (PAGES[name] ?? home)({ me, render }, decodeURIComponent(argument)) : entrance(render);
  if (turn !== latest) return;
  document.querySelector("nav").replaceChildren(...(me ? links(me) : []));
  document.querySelector("#page").replaceChildren(...parts);
}

addEventListener("hashchange", () => {
  notify("");
  document.querySelector("#page").replaceChildren();
  render();
});
render();
