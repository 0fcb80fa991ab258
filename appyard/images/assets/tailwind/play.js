// Tailwind 3 in the page, as its Play CDN is: the real compiler, run again whenever the page's
// classes, `tailwind.config` or a `<style type="text/tailwindcss">` change.
import aspectRatio from "@tailwindcss/aspect-ratio";
import containerQueries from "@tailwindcss/container-queries";
import forms from "@tailwindcss/forms";
import typography from "@tailwindcss/typography";
import postcss from "postcss";
import nested from "postcss-nested";
import processTailwindFeatures from "tailwindcss/src/processTailwindFeatures.js";
import colors from "tailwindcss/src/public/colors.js";
import plugin from "tailwindcss/src/public/create-plugin.js";
import defaultConfig from "tailwindcss/src/public/default-config.js";
import defaultTheme from "tailwindcss/src/public/default-theme.js";
import resolveConfig from "tailwindcss/src/public/resolve-config.js";

const PLUGINS = { forms, typography, "aspect-ratio": aspectRatio, "container-queries": containerQueries };
const asked = new URL(document.currentScript?.src || location.href).searchParams.get("plugins") ?? "";
const plugins = asked.split(",").flatMap((name) => PLUGINS[name.split("@")[0]] ?? []);

const sheet = document.createElement("style");
const classes = new Set();
let context = null;
let source = null;
let isStale = false;
let building = Promise.resolve();

async function build() {
  if (!isStale) return;
  isStale = false;
  const content = [{ content: [...classes].join(" "), extension: "html" }];
  const own = window.tailwind.config ?? {};
  const tailwind = (root, result) =>
    processTailwindFeatures(({ createContext }) => () => {
      context ??= createContext(resolveConfig({ ...own, plugins: [...(own.plugins ?? []), ...plugins] }));
      context.changedContent = content;
      return context;
    })(root, result);
  const layers = ["base", "components", "utilities"].filter((name) => !source.includes(`@tailwind ${name}`));
  const input = layers.map((name) => `@tailwind ${name};`).join("") + source;
  sheet.textContent = (await postcss([nested(), tailwind]).process(input, { from: undefined })).css;
  if (!sheet.isConnected) document.head.append(sheet);
}

function rebuild() {
  isStale = true;
  // A mistake in the app's styles is the app's uncaught error, as with the real CDN.
  building = building.then(build).catch(reportError);
}

function scan() {
  const known = classes.size;
  for (const element of document.querySelectorAll("[class]")) {
    for (const name of element.classList) classes.add(name);
  }
  const styles = [...document.querySelectorAll('style[type="text/tailwindcss"]')];
  const css = styles.map((style) => style.textContent).join("\n");
  if (css !== source) [source, context] = [css, null];
  if (classes.size > known || !context) rebuild();
}

/** Notices an assignment at any depth. */
function watched(object) {
  return new Proxy(object, {
    get(target, key) {
      const value = target[key];
      return value?.constructor === Object && Object.isExtensible(target) ? watched(value) : value;
    },
    set(target, key, value) {
      target[key] = value;
      context = null;
      if (source !== null) rebuild();
      return true;
    },
  });
}

window.tailwind = watched({ config: {}, colors, defaultConfig, defaultTheme, plugin, resolveConfig, ...window.tailwind });
const watch = { attributes: true, attributeFilter: ["class", "type"], childList: true, subtree: true };
new MutationObserver(scan).observe(document.documentElement, watch);
scan();
