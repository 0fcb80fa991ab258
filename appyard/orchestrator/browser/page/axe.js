// Runs after axe-core, in a world of its own, where timers are real and the app can't interfere.
axe
  .run(document, { runOnly: ["wcag2a", "wcag2aa"], resultTypes: ["violations"], iframes: false, preload: false })
  .then(({ violations }) =>
    violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .map(({ id, help, nodes }) => ({ rule: id, help, selector: String(nodes[0].target) })),
  );
