// Moving each input, and watching the predictions follow.

const PROFILE_POINTS = 9;

async function explore() {
  const { inputs, outcomes, totals } = shown.outline;
  const { leaders } = await call("status");
  const fellows = (at) =>
    inputs
      .map((_, other) => other)
      .filter((other) => other !== at && inputs[other].mixture === inputs[at].mixture);
  const snap = (input, value) =>
    +(input.min + Math.round((value - input.min) / input.step) * input.step).toPrecision(12);
  const plain = (it, at) =>
    it.choices.length
      ? 0
      : (it.values?.[0] ??
        (it.mixture === null
          ? snap(it, (it.min + it.max) / 2)
          : fellows(at).every((other) => other > at) * it.max));
  let row = inputs.map((it, at) => leaders?.[0]?.row[at] ?? plain(it, at));
  // The other components make room in proportion, as far as the total asks for it.
  function moved(at, value) {
    const next = row.with(at, value);
    if (inputs[at].mixture === null) return next;
    const [[least, most], present] = [
      totals[inputs[at].mixture],
      fellows(at).filter((other) => row[other] > 0),
    ];
    const others = present.length ? present : fellows(at).slice(0, 1);
    let rest = others.reduce((sum, other) => sum + row[other], 0);
    let room = Math.min(Math.max(rest + value, least), most) - value;
    for (const other of others) {
      next[other] = Math.max(
        snap(inputs[other], rest > 1e-12 ? (room * row[other]) / rest : room),
        0,
      );
      [room, rest] = [room - next[other], rest - row[other]];
    }
    return next;
  }
  const isFine = (it) => !it.choices.length && !it.values;
  const levels = (it) =>
    it.choices.length
      ? [...it.choices.keys()]
      : (it.values ??
        Array.from({ length: PROFILE_POINTS }, (_, at) =>
          snap(it, it.min + ((it.max - it.min) * at) / (PROFILE_POINTS - 1)),
        ));
  const controls = inputs.map((it, at) => {
    const set = (value) => {
      row = moved(at, value);
      update();
    };
    return isFine(it)
      ? h("input", {
          type: "range",
          "aria-label": it.name,
          min: it.min,
          max: it.max,
          step: Math.ceil((it.max - it.min) / 200 / it.step) * it.step,
          oninput: (event) => set(snap(it, +event.target.value)),
        })
      : select(it.name, it.values ?? it.choices, "", (event) =>
          set(levels(it)[event.target.selectedIndex]),
        );
  });
  const [readouts, profiles, panel] = [
    inputs.map(() => h("output")),
    inputs.map(() => h("div")),
    h("div", { "aria-live": "polite" }),
  ];
  const scale = h("span.soft");
  const followed = select(
    "Curves of",
    outcomes.map((it) => it.name),
    outcomes.find((it) => it.steers).name,
    () => update(),
  );
  let [turn, recipe, timer, isWaiting] = [0, null, null, false];
  const add = button(
    "Add to the next batch",
    () => {
      kept("own", [...(kept("own") ?? []), recipe]);
      announce(h("div.note", "It will be in the next batch."));
    },
    ".main",
  );
  async function update() {
    inputs.forEach((it, at) => {
      if (isFine(it)) controls[at].value = row[at];
      else controls[at].selectedIndex = levels(it).indexOf(row[at]);
      fill(readouts[at], isFine(it) && `${number(row[at], 6)} ${it.unit ?? ""}`);
    });
    const mine = ++turn;
    if (isWaiting) return;
    isWaiting = true;
    const answer = await call("explore", { rows: [row] });
    isWaiting = false;
    if (answer.error) return fill(panel, faults(answer.error));
    recipe = Object.fromEntries(
      inputs.map((it, at) => [it.name, it.choices[answer.row[at]] ?? answer.row[at]]),
    );
    add.disabled = answer.violations.length > 0;
    const forecast = (it, unit) =>
      it
        ? h(
            "p.big",
            `${number(it.mean[0], 3)}${it.sd[0] ? ` ± ${number(it.sd[0], 2)}` : ""} ${unit ?? ""}`,
          )
        : h("p.soft", "No results yet.");
    fill(
      panel,
      outcomes.map((it, at) => [h("p", it.name), forecast(answer.forecasts[at], it.unit)]),
      answer.violations.map((message) => diagnostic({ message, remedy: [] }, ".fault")),
    );
    clearTimeout(timer);
    if (mine !== turn) update();
    else timer = setTimeout(drawProfiles, 120);
  }
  async function drawProfiles() {
    const each = inputs.slice(0, 100).map((it) => levels(it).slice(0, 16));
    const answer = await call("explore", {
      rows: each.flatMap((values, at) => values.map((value) => moved(at, value))),
    });
    const { mean, sd } = answer.forecasts?.[followed.selectedIndex] ?? {};
    if (!mean) return;
    const [low, high] = [
      Math.min(...mean.map((it, at) => it - sd[at])),
      Math.max(...mean.map((it, at) => it + sd[at])),
    ];
    fill(scale, `from ${number(low, 3)} at the bottom to ${number(high, 3)} at the top`);
    let start = 0;
    each.forEach((values, at) => {
      const line = (side) =>
        values.map((_, step) => [
          (150 * step) / (values.length - 1 || 1),
          43 - (42 * (mean[start + step] + side * sd[start + step] - low)) / (high - low || 1),
        ]);
      fill(
        profiles[at],
        h(
          "svg",
          { viewBox: "0 0 150 44", "aria-hidden": true },
          h("polygon", { points: [...line(1), ...line(-1).reverse()].join(" ") }),
          h("polyline", { points: line(0).join(" ") }),
        ),
      );
      start += values.length;
    });
  }
  await update();
  return [
    h("h1", "Explore"),
    h(
      "p.soft",
      "Move an input to see what the model expects. Each small curve runs over that input's range, with all else as it is.",
    ),
    h(
      "div.split",
      h(
        "div.card",
        h("div.bar", h("label", "Curves of ", followed), scale),
        inputs.map(
          (it, at) =>
            !it.fidelity &&
            h("div.slider", h("span", it.name), controls[at], readouts[at], profiles[at]),
        ),
      ),
      h("div.card.forecast", h("h2", "One new measurement would give"), panel, h("div.bar", add)),
    ),
  ];
}
