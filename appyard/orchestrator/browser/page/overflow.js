// How far the page scrolls sideways, and the outermost element that sticks out.
(() => {
  const width = document.documentElement.clientWidth;
  scrollTo({ left: 100_000, behavior: "instant" });
  const pixels = Math.round(Math.abs(scrollX));
  scrollTo({ left: 0, behavior: "instant" });
  const clips = (element) => getComputedStyle(element).overflowX !== "visible";
  if (!document.body || [document.documentElement, document.body].some((e) => /hidden|clip/.test(getComputedStyle(e).overflowX))) {
    return { pixels: 0, is_known: !document.body || document.body.scrollWidth <= width + 8 };
  }
  const sticksOut = (element) => element.getBoundingClientRect().right > width + pixels / 2;
  const search = (parent) => [...parent.children].flatMap((child) => (sticksOut(child) ? [child] : clips(child) ? [] : search(child)));
  const [culprit] = search(document.body);
  // A picture from outside is our placeholder, whose size is a guess.
  const isOurs = [...document.images].some((image) => sticksOut(image) && !image.src.startsWith(location.origin));
  culprit?.scrollIntoView({ block: "center", inline: "start", behavior: "instant" });
  scrollTo({ left: 0, behavior: "instant" });
  return { pixels: isOurs ? 0 : pixels, is_known: !(isOurs && pixels), selector: culprit && __appyard__.selectorOf(culprit) };
})();
