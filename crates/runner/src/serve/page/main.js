// Which screen is shown, and following changes that are made elsewhere.

const SCREENS = {
  overview: ["Overview", overview],
  batch: ["Batch", batch],
  results: ["Results", results],
  explore: ["Explore", explore],
  setup: ["Set up", setup],
};

async function show(campaign = shown.campaign, screen = shown.screen) {
  const [turn, main] = [++shown.turn, document.querySelector("main")];
  const isNew = campaign !== shown.campaign || screen !== shown.screen;
  Object.assign(shown, { campaign, screen: Object.hasOwn(SCREENS, screen) ? screen : "overview" });
  if (campaign && location.hash !== link(shown.screen))
    history.pushState(null, "", link(shown.screen));
  document.title = campaign ? `${campaign} – evocat` : "evocat";
  fill(document.getElementById("name"), campaign);
  fill(
    document.querySelector("nav"),
    campaign &&
      Object.entries(SCREENS).map(([key, [title]]) =>
        h("a", { href: link(key) }, key === shown.screen && { "aria-current": "page" }, title),
      ),
  );
  if (isNew) {
    announce();
    fill(main, h("p.soft", h("progress"), " Learning from the results…"));
  }
  main.setAttribute("aria-busy", true);
  const { outline, version, error } = campaign ? await call("outline") : {};
  if (turn !== shown.turn) return;
  Object.assign(shown, {
    outline,
    version,
    hasRecipes: !outline || outline.counts.done + outline.counts.pending > 0,
  });
  const content = !campaign
    ? await home()
    : error && shown.screen !== "setup"
      ? [faults(error), h("a.button", { href: link("setup") }, "Mend the set-up")]
      : await SCREENS[shown.screen][1]();
  if (turn !== shown.turn) return;
  fill(main, content);
  main.removeAttribute("aria-busy");
}

function route() {
  const [campaign, screen] = location.hash.slice(1).split("/");
  show(decodeURIComponent(campaign), screen);
}

// Only the overview redraws by itself: the other screens hold what the user is doing.
setInterval(async () => {
  if (
    !shown.campaign ||
    shown.screen !== "overview" ||
    document.hidden ||
    document.querySelector("main[aria-busy]")
  )
    return;
  const { version } = await call("version");
  if (version && shown.version && version !== shown.version && shown.screen === "overview") show();
}, 2000);
addEventListener("hashchange", route);
route();
