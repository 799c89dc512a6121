// All results: sorting, filtering and taking things back.

const PAGE = 100;

function recipeOf(columns, row) {
  const isShown = (name, at) =>
    row[at] !== null &&
    (row[at] !== 0 || shown.outline.told.includes(name)) &&
    !["batch", "status"].includes(name);
  return columns
    .map(
      (name, at) =>
        isShown(name, at) && (name === "id" ? row[at] : `${name} ${number(row[at], 6)}`),
    )
    .filter(Boolean)
    .join(", ");
}

function dialog(...children) {
  const node = h(
    "dialog",
    { onclose: () => node.remove() },
    children,
    h(
      "div.bar",
      button("Close", () => node.close()),
    ),
  );
  document.querySelector("main").append(node);
  node.showModal();
}

async function results() {
  const { columns, rows, error } = await call("results");
  if (error) return faults(error);
  if (!rows.length)
    return [
      h("h1", "Results"),
      h(
        "div.card",
        h("p.soft", "There are none yet."),
        h("a", { href: link("batch") }, "Get a batch, or upload earlier results"),
      ),
    ];
  const { told, inputs, last_tell } = shown.outline;
  const [view, box] = [{ by: null, direction: 1, count: PAGE }, h("div")];
  // Results stand before the recipe, which may be wider than the screen.
  const rank = (at) => (at < 3 ? 0 : told.includes(columns[at]) ? 1 : 2);
  const places = [...columns.keys()].sort((a, b) => rank(a) - rank(b));
  function correct(row) {
    const fields = told.map((name) =>
      h("input", { "aria-label": name, value: row[columns.indexOf(name)] ?? "" }),
    );
    const names = ["id", ...inputs.filter((it) => it.swept).map((it) => it.name)];
    const source = () => ({
      columns: [...names, ...told],
      rows: [
        [...names.map((it) => String(row[columns.indexOf(it)])), ...fields.map((it) => it.value)],
      ],
    });
    const check = h("div");
    fields.forEach((field) => (field.oninput = () => withdraw(check)));
    dialog(
      h("h2", `Correct ${row[0]}`),
      h(
        "div.bar",
        told.map((name, at) => h("label", `${name} `, fields[at])),
        button("Check", () => preview(check, source(), { correct: true })),
      ),
      check,
    );
  }
  function undo() {
    const rows = counted(last_tell.rows, "row");
    dialog(
      h("h2", "Take back the last results?"),
      h(
        "p",
        `This takes back the ${rows} recorded last, from ${last_tell.source}. To have them again, you must enter them again. For a single result, use Exclude or Correct.`,
      ),
      button(`Take back ${rows}`, () => command("undo", null)),
    );
  }
  const actions = (row) => [
    ["done", "failed"].includes(row[2]) && [
      button("Exclude", () => command("exclude", { ids: [row[0]] })),
      button("Correct", () => correct(row)),
    ],
    row[2] === "excluded" &&
      button("Restore", () => command("exclude", { ids: [row[0]], restore: true })),
    button("Repeat", () => {
      kept("repeat", [...(kept("repeat") ?? []), row[0]]);
      announce(h("div.note", `${row[0]} will be repeated in the next batch.`));
    }),
  ];
  function draw() {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = rows.filter((row) =>
      words.every((word) =>
        row.some(
          (cell, at) =>
            String(cell ?? "")
              .toLowerCase()
              .includes(word) ||
            (cell && columns[at].toLowerCase() === word),
        ),
      ),
    );
    const order = ({ [view.by]: a }, { [view.by]: b }) =>
      (a === null) - (b === null) || view.direction * ((a > b) - (a < b));
    const sort = (at) => {
      Object.assign(view, { direction: view.by === at ? -view.direction : -1, by: at });
      draw();
      box.querySelectorAll("th button")[places.indexOf(at)].focus();
    };
    const titles = columns.map((name, at) =>
      button(name + (view.by === at ? (view.direction > 0 ? " ↑" : " ↓") : ""), () => sort(at)),
    );
    const first = (view.by === null ? found.reverse() : found.sort(order)).slice(0, view.count);
    fill(
      box,
      table(
        [...places.map((at) => titles[at]), ""],
        first.map((row) => [...places.map((at) => number(row[at], 6)), actions(row)]),
      ),
      h(
        "div.bar",
        h("span.soft", `${first.length} of ${counted(found.length, "row")}`),
        found.length > view.count &&
          button("Show more", () => {
            view.count *= 3;
            draw();
          }),
      ),
    );
  }
  const filter = h("input", {
    type: "search",
    placeholder: "Filter, such as Pt or failed",
    "aria-label": "Filter",
    oninput: draw,
  });
  draw();
  return [
    h("h1", "Results"),
    h(
      "div.card",
      h(
        "div.bar",
        filter,
        h("a.button", { href: download("results"), download: `${shown.campaign}.xlsx` }, "Export"),
        last_tell && button("Undo the last results…", undo),
      ),
      box,
    ),
  ];
}
