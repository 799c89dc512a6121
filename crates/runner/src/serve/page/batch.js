// Getting a batch, and entering its results.

function askForm() {
  const { inputs, batch, pending } = shown.outline;
  const [own, again] = [kept("own") ?? [], kept("repeat") ?? []];
  const count = h("input", {
    type: "number",
    min: 1,
    placeholder: batch,
    "aria-label": "How many recipes",
  });
  const fixable = inputs.filter((it) => it.observed || it.fidelity);
  const fixed = fixable.map((it) =>
    it.choices.length
      ? select(it.name, ["", ...it.choices], "")
      : h("input", { type: "number", "aria-label": it.name }),
  );
  const bar = h("div.bar");
  async function ask() {
    const at = fixable
      .map((it, place) => fixed[place].value && `${it.name}=${fixed[place].value}`)
      .filter(Boolean);
    const rows = own.length
      ? {
          columns: Object.keys(own[0]),
          rows: own.map((it) => Object.values(it).map((value) => String(value ?? ""))),
        }
      : {};
    let isStopped = false;
    fill(
      bar,
      h("progress"),
      "Choosing recipes…",
      button("Stop", async () => {
        isStopped = true;
        await call("stop");
        shown.isBusy = false;
        show();
      }),
    );
    if (await command("ask", { count: +count.value || null, repeat: again, at }, rows)) {
      for (const key of ["own", "repeat"]) kept(key, null);
      document.querySelector(".queue")?.remove();
    } else if (isStopped) announce(h("div.note", "Stopped. No batch was recorded."));
    rest();
  }
  const rest = () =>
    fill(
      bar,
      h("label", "How many recipes ", count),
      fixable.map((it, at) => h("label", `${it.name} `, fixed[at])),
      button(
        pending.rows.length ? "Get another batch" : "Get a batch",
        ask,
        pending.rows.length ? "" : ".main",
      ),
      h("a", { href: link("explore") }, "Add a recipe of your own"),
    );
  rest();
  const waiting = (key, all, text) =>
    all.map((it, at) =>
      h(
        "p",
        text(it),
        button(
          "Remove",
          () => {
            kept(key, all.toSpliced(at, 1));
            show();
          },
          ".link",
        ),
      ),
    );
  return h(
    "div.card.screen-only",
    h("h2", "Next batch"),
    bar,
    h(
      "div.queue",
      waiting("own", own, (it) => `Your own: ${recipeOf(Object.keys(it), Object.values(it))}`),
      waiting("repeat", again, (id) => `A repeat of ${id}`),
    ),
  );
}

// A preview is void once its results are edited, even one that is still on its way.
function withdraw(box) {
  box.turn = (box.turn ?? 0) + 1;
  fill(box);
  return box.turn;
}

// Shows what a tell would record, with each problem at its cell, and records it on a further click.
async function preview(box, source, options = {}, cellAt = () => null, done = () => {}) {
  document.querySelectorAll("[aria-invalid]").forEach((it) => it.removeAttribute("aria-invalid"));
  const turn = withdraw(box);
  const answer = await call(
    "command",
    { request: { tell: { ...options, dry_run: !options.keep_results } }, ...source },
    source.file,
  );
  if (turn !== box.turn) return;
  if (answer.error?.diagnostics[0].code === "changed")
    return show().then(() => announce(faults(answer.error)));
  if (answer.error) {
    answer.error.diagnostics.forEach((it) => cellAt(it.place)?.setAttribute("aria-invalid", true));
    return fill(
      box,
      faults(answer.error, (option) =>
        preview(box, source, { ...options, [option]: true }, cellAt, done),
      ),
    );
  }
  if (options.keep_results) return (done(), show());
  const { columns, rows } = answer.table;
  const record = button(
    `Record ${counted(rows.length, "row")}`,
    async () => (await command("tell", options, source, "overview")) && done(),
    ".main",
  );
  // A doubtful result can still be put right here, so it needs no remedy, but a second look.
  const isDoubt = (notice) => notice.code === "doubt";
  fill(
    box,
    answer.notices.map((it) =>
      isDoubt(it) ? diagnostic({ ...it, remedy: [] }, ".fault") : diagnostic(it),
    ),
    rows.length
      ? [h("h2", "This will be recorded"), table(columns, rows), h("div.bar", record)]
      : h("div.note", answer.text),
  );
  if (answer.notices.some(isDoubt)) box.scrollIntoView({ block: "nearest" });
  else record.focus();
}

// The widest table, in pixels on the screen, that fits across a printed page.
const PRINTABLE = 1200;

// A column for each input where they fit, and otherwise each recipe in words, so that the result cells stay in sight.
function benchTable(titles, open, cells, why) {
  const { pending, inputs } = shown.outline;
  const inputAt = (at) => inputs.find((it) => it.name === pending.columns[at]);
  const isLabel = (at) => at === 0 || pending.columns[at] === "well" || inputAt(at)?.swept;
  const places = [...titles.keys()].filter((at) => !open.includes(at));
  const [labels, parts] = [places.filter(isLabel), places.filter((at) => !isLabel(at))];
  const inWords = (row) =>
    parts
      .filter((at) => row[at] !== null && (row[at] !== 0 || inputAt(at)?.mixture === null))
      .map((at) =>
        h(
          "span.part",
          h("span.name", pending.columns[at]),
          " ",
          row[at],
          pending.units[at] && ` ${pending.units[at]}`,
        ),
      );
  const recipe = (row, down) =>
    h(
      "tbody",
      h(
        "tr",
        labels.map((at) => h("td", row[at])),
        parts.map((at) => h(row[at] === 0 ? "td.apart.soft" : "td.apart", row[at])),
        h("td.together", inWords(row)),
        cells[down].map((cell) => h("td", cell)),
      ),
      h(
        "tr.reason",
        h(
          "td",
          { colspan: titles.length },
          why(down),
          button("Drop", () => command("cancel", { ids: [row[0]] })),
        ),
      ),
    );
  const heads = (kind, all) => all.map((at) => h(kind, titles[at]));
  const sheet = h(
    "table.bench",
    h(
      "thead",
      h(
        "tr",
        heads("th", labels),
        heads("th.apart", parts),
        h("th.together", "Recipe"),
        heads("th", open),
      ),
    ),
    pending.rows.map(recipe),
  );
  const frame = h("div", sheet);
  let known = 0;
  new ResizeObserver(() => {
    if (frame.offsetWidth === known) return;
    known = frame.offsetWidth;
    requestAnimationFrame(() => {
      sheet.classList.remove("narrow");
      sheet.classList.toggle("long", sheet.offsetWidth > PRINTABLE);
      sheet.classList.toggle("narrow", sheet.offsetWidth > frame.clientWidth);
    });
  }).observe(frame);
  return frame;
}

async function batch() {
  const { pending, told, inputs } = shown.outline;
  const box = h("div.screen-only");
  const upload = h(
    "label",
    "Or upload the filled sheet: ",
    sheetPicker("Filled sheet", (file) => preview(box, { file })),
  );
  if (!pending.rows.length)
    return [
      h("h1", "No recipe is in progress"),
      askForm(),
      h("div.card", h("h2", "Results from elsewhere"), upload, box),
    ];
  const [reasons, typed] = [await call("reasons"), kept("typed") ?? {}];
  const open = pending.columns
    .map((_, at) => at)
    .filter(
      (at) =>
        told.includes(pending.columns[at]) ||
        inputs.some((it) => it.observed && it.name === pending.columns[at]),
    );
  const swept = pending.columns.indexOf(inputs.find((it) => it.swept)?.name);
  function store(input) {
    withdraw(box);
    kept("typed", Object.assign(typed, { [input.name]: input.value }));
  }
  const cells = pending.rows.map((row, down) =>
    open.map((at, across) => {
      const name = [row[0], row[swept], pending.columns[at]]
        .filter((it) => it !== undefined)
        .join(" ");
      const onkeydown = (event) => {
        const move = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
        if (move) {
          event.preventDefault();
          (cells[down + move]?.[across] ?? check).focus();
        }
      };
      const onpaste = (event) => {
        event.preventDefault();
        event.clipboardData
          .getData("text")
          .replace(/\r?\n$/, "")
          .split(/\r?\n/)
          .forEach((line, y) =>
            line.split("\t").forEach((value, x) => {
              const target = cells[down + y]?.[across + x];
              if (target) store(Object.assign(target, { value }));
            }),
          );
      };
      return h("input", {
        name,
        "aria-label": name,
        autocomplete: "off",
        value: typed[name] ?? row[at] ?? "",
        oninput: (event) => store(event.target),
        onkeydown,
        onpaste,
      });
    }),
  );
  const source = () => ({
    columns: pending.columns,
    rows: pending.rows.map((row, down) =>
      row.map((value, at) => cells[down][open.indexOf(at)]?.value ?? String(value ?? "")),
    ),
  });
  const cellAt = (place) => cells[place?.row - 1]?.[open.indexOf(place.column - 1)];
  const check = button(
    "Check the results",
    () => preview(box, source(), {}, cellAt, () => kept("typed", null)),
    ".main",
  );
  const why = (down) => {
    const row = reasons.rows?.[down];
    if (!row) return null;
    const predictions = shown.outline.outcomes
      .filter((it) => it.steers)
      .flatMap(({ name }) => {
        const at = reasons.columns.indexOf(`${name}_mean`);
        return typeof row[at] === "number"
          ? `${name} ${number(row[at], 3)} ± ${number(row[at + 1], 2)}`
          : [];
      });
    return h(
      "span",
      row.at(-1),
      predictions.length > 0 && ` (predicted: ${predictions.join(", ")})`,
    );
  };
  const titles = pending.columns.map((name, at) =>
    pending.units[at] ? `${name} (${pending.units[at]})` : name,
  );
  const totals = pending.totals
    .map((total, at) => total !== null && `${titles[at]} ${number(total)}`)
    .filter(Boolean);
  return [
    h("h1", pending.title),
    h(
      "p.soft",
      "Make these, then type or paste the results. Write “failed” for a recipe that could not be made or measured.",
    ),
    h(
      "div.card",
      h(
        "div.bar",
        h(
          "a.button",
          { href: download("batch"), download: `${shown.campaign}-batch.xlsx` },
          "Download the sheet",
        ),
        button("Print", () => print()),
      ),
      benchTable(titles, open, cells, why),
      totals.length > 0 && h("p", `In all: ${totals.join(", ")}`),
      h("div.bar", check, upload),
      box,
    ),
    askForm(),
  ];
}
