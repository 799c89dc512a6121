// The campaign file as forms, and as text.

const ELEMENTS =
  `H . . . . . . . . . . . . . . . . He Li Be . . . . . . . . . . B C N O F Ne Na Mg . . . . . . . . . . Al Si P S Cl Ar
K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe
Cs Ba La Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi . . . . . . Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu .`.split(
    /\s+/,
  );

// For each table: its title, what can be added to it, and the fields of an entry as [key, label, kind].
const SECTIONS = {
  objectives: [
    "What you measure",
    { Result: { goal: "maximize" } },
    () => [
      ["goal", "Goal", ["", "maximize", "minimize", "match", "pass"]],
      ["target", "To match"],
      ["at_least", "At least"],
      ["at_most", "At most"],
      ["unit", "Unit", "text"],
    ],
  ],
  variables: [
    "What you vary",
    {
      Range: { min: 0, max: 100 },
      Choice: { choices: ["A", "B"] },
      "List of numbers": { values: [1, 2] },
    },
    (it) =>
      (it.choices
        ? [["choices", "Choices, between commas", "labels"]]
        : it.values
          ? [
              ["values", "Values, between commas", "numbers"],
              ["unit", "Unit", "text"],
              ["swept", "Measure at each", "flag"],
            ]
          : [
              ["min", "From"],
              ["max", "To"],
              ["step", "Step"],
              ["unit", "Unit", "text"],
              ["observed", "Measured, not set", "flag"],
            ]
      ).concat(
        [["shared", "One value for all wells", "flag"]],
        shown.hasRecipes ? [["earlier", "Earlier value, if new"]] : [],
      ),
  ],
  mixtures: [
    "Mixtures",
    { Mixture: { components: ["Pt", "Pd", "Ni"], total: 1, step: 0.05 } },
    () => [
      ["components", "Components, between commas", "labels"],
      ["total", "Total", "span"],
      ["present", "Present at once", "span"],
      ["min", "Least"],
      ["max", "Most"],
      ["step", "Step"],
    ],
  ],
  constraints: [
    "Rules that every recipe obeys",
    { Rule: "" },
    () => [[null, "Such as: Pt + Pd <= 0.5", "formula"]],
  ],
  computed: [
    "Computed quantities",
    { Quantity: { formula: "" } },
    () => [
      ["formula", "Formula", "formula"],
      ["unit", "Unit", "text"],
      ["decimals", "Decimals"],
    ],
  ],
  related: [
    "Related work",
    { Sheet: { sheet: "earlier.xlsx" }, Campaign: { campaign: "earlier.toml" } },
    (it) => [
      [it.campaign === undefined ? "sheet" : "campaign", "File in this folder", "path"],
      ["by", "One source per", "text"],
      ["columns", "Our name = theirs, between commas", "pairs"],
    ],
  ],
  hunches: [
    "Hunches",
    { Hunch: "" },
    () => [[null, "A rule whose recipes should do better", "formula"]],
  ],
};
const BUDGET = [
  ["batch", "Recipes in a batch"],
  ["evaluations", "Experiments in all"],
  ["target", "Stop at a result of"],
  ["patience", "Stop after batches without gain"],
  ["plate", "Plate: rows, columns", "span"],
];

function parsed(text, kind) {
  const [items, numeric] = [
    text
      .split(",")
      .map((it) => it.trim())
      .filter(Boolean),
    (it) => (Number.isFinite(+it) ? +it : it),
  ];
  if (!text.trim())
    return ["formula", "path"].includes(kind)
      ? ""
      : ["labels", "numbers"].includes(kind)
        ? []
        : null;
  const kinds = {
    labels: () => items,
    numbers: () => items.map(numeric),
    span: () => (items.length > 1 ? items.map(numeric) : numeric(text)),
    pairs: () =>
      Object.fromEntries(items.map((it) => [...it.split("=").map((side) => side.trim()), ""])),
    number: () => numeric(text.replace(",", ".")),
  };
  return kinds[kind]?.() ?? text;
}

const powerOfTen = (_, exponent) =>
  `\u00a0×\u00a010${exponent.replace(/\d/g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit])}`;

async function setup() {
  const [forms, side] = [h("div"), h("div.card")];
  let draft = await call("draft", { text: kept("draft")?.text });
  if (draft.error) return faults(draft.error);
  // The file that the draft began from. If it has changed since, saving is refused.
  const began = kept("draft")?.began ?? draft.version.split(" ")[0];
  let [queue, isText] = [Promise.resolve(), !draft.file];
  const change = (edit, redraws = false) =>
    (queue = queue.then(async () => {
      const answer = await call("draft", { text: draft.text, ...edit });
      if (answer.error) return announce(faults(answer.error));
      draft = answer;
      kept("draft", draft.is_saved ? null : { text: draft.text, began });
      if (redraws) drawForms();
      drawSide();
    }));
  const typing = (act) => {
    let timer;
    return {
      oninput: (event) => {
        clearTimeout(timer);
        timer = setTimeout(() => act(event.target), 250);
      },
      onchange: (event) => {
        clearTimeout(timer);
        act(event.target);
      },
    };
  };
  function field(keys, value, label, kind = "number") {
    const [about, set] = [
      { "data-keys": keys.join("."), "aria-label": `${keys[1]}: ${label}` },
      (value) => change({ keys, value }),
    ];
    const text =
      value?.constructor === Object
        ? Object.entries(value)
            .map((it) => it.join(" = "))
            .join(", ")
        : [value ?? ""].flat().join(", ");
    const input = Array.isArray(kind)
      ? select(label, [...new Set([...kind, text])], text, (event) =>
          set(event.target.value || null),
        )
      : kind === "flag"
        ? h("input", {
            type: "checkbox",
            checked: value === true,
            onchange: (event) => set(event.target.checked || null),
          })
        : h(
            "input",
            { type: "text", value: text },
            typing((it) => set(parsed(it.value, value?.constructor === Object ? "pairs" : kind))),
          );
    Object.entries(about).forEach(([key, value]) => input.setAttribute(key, value));
    return [
      h(
        ["labels", "numbers", "formula", "path", "pairs"].includes(kind) ? "label.wide" : "label",
        label,
        input,
      ),
      kind === "labels" && button("Elements", () => periodicTable(input)),
      kind === "formula" && namePicker(input),
    ];
  }
  // Puts a name into a formula, spelled as the rule language needs it.
  function namePicker(input) {
    const { variables = {}, mixtures = {} } = draft.file;
    const names = [
      ...Object.keys(variables),
      ...Object.values(mixtures).flatMap((it) => it.components ?? []),
    ];
    return select("Insert a name", ["Insert a name…", ...names], "Insert a name…", ({ target }) => {
      const isPlain = /^[a-z_]\w*$/i.test(target.value);
      input.setRangeText(
        isPlain ? target.value : `\`${target.value}\``,
        input.selectionStart,
        input.selectionEnd,
        "end",
      );
      target.selectedIndex = 0;
      input.dispatchEvent(new Event("change"));
      input.focus();
    });
  }
  function periodicTable(input) {
    const toggle = (symbol) => (event) => {
      const all = parsed(input.value, "labels");
      event.target.setAttribute("aria-pressed", !all.includes(symbol));
      input.value = (
        all.includes(symbol) ? all.filter((it) => it !== symbol) : [...all, symbol]
      ).join(", ");
      input.dispatchEvent(new Event("change"));
    };
    const cell = (it) =>
      it === "."
        ? h("span")
        : h(
            "button",
            { onclick: toggle(it), "aria-pressed": parsed(input.value, "labels").includes(it) },
            it,
          );
    dialog(h("h2", "Pick elements"), h("div.elements", ELEMENTS.map(cell)));
  }
  function section([key, [title, kinds, fields]]) {
    const name = h("input", {
      placeholder: "Name of a new one",
      "aria-label": `${title}: new name`,
    });
    const entry = ([name, it]) =>
      h(
        "div.entry",
        { "data-keys": `${key}.${name}` },
        h("strong", name),
        fields(it).map(([part, label, kind]) =>
          field(
            [key, name, part].filter(Boolean),
            typeof it === "string" ? (kind === "formula" ? it : null) : it[part],
            label,
            kind,
          ),
        ),
        button("Remove", () => change({ keys: [key, name], value: null }, true), ".link"),
      );
    const add = (value) => async () => {
      const added = name.value.trim();
      if (!added || draft.file[key]?.[added] !== undefined) return name.focus();
      await change({ keys: [key, added], value }, true);
      const entries = [...forms.querySelectorAll(".entry")];
      entries
        .find((it) => it.dataset.keys === `${key}.${added}`)
        ?.querySelector("input, select")
        .focus();
    };
    return h(
      "div.card",
      h("h2", title),
      Object.entries(draft.file[key] ?? {}).map(entry),
      h(
        "div.bar",
        name,
        Object.entries(kinds).map(([label, value]) =>
          button(`Add ${label.toLowerCase()}`, add(value)),
        ),
      ),
    );
  }
  const drawForms = () =>
    fill(
      forms,
      isText || !draft.file
        ? h(
            "div.card",
            h(
              "textarea",
              { "aria-label": "Campaign file", spellcheck: false, value: draft.text },
              typing((it) => change({ text: it.value })),
            ),
          )
        : [
            Object.entries(SECTIONS).map(section),
            h(
              "div.card",
              h("h2", "Budget"),
              h(
                "div.entry",
                BUDGET.map(([key, label, kind]) =>
                  field(["budget", key], draft.file.budget?.[key], label, kind),
                ),
              ),
            ),
          ],
    );
  async function save() {
    await queue;
    const answer = await call("save", {
      text: draft.text,
      version: draft.version.replace(/^\S+/, began),
    });
    if (answer.error) return announce(faults(answer.error));
    kept("draft", null);
    await show(shown.campaign, "overview");
  }
  function drawSide() {
    const { error, data, notices, text } = draft.check;
    forms.querySelectorAll(".fault").forEach((it) => it.remove());
    forms.querySelectorAll("[aria-invalid]").forEach((it) => it.removeAttribute("aria-invalid"));
    const places = [...forms.querySelectorAll("[data-keys]")].filter((it) =>
      `${error?.diagnostics[0].place?.title}.`.startsWith(`${it.dataset.keys}.`),
    );
    places
      .filter((it) => it.matches("input, select"))
      .at(-1)
      ?.setAttribute("aria-invalid", true);
    places[0]?.closest(".entry").append(...faults(error));
    const line = error?.diagnostics[0].place?.row;
    fill(
      side,
      h("h2", "What this allows"),
      error
        ? [faults(error), isText && line && h("p.soft", `See line ${line}.`)]
        : [
            h("p.big", text.match(/^Size: (.*?)(?: \(.*)?\.$/m)[1].replace(/e(\d+)/, powerOfTen)),
            h("p.soft", "For example:"),
            data.samples.slice(0, 3).map((it) => h("p", unbroken(it))),
            notices.map((it) => diagnostic(it)),
          ],
      h(
        "div.bar",
        h(
          "button.main",
          { onclick: save, disabled: Boolean(error) || draft.is_saved },
          draft.is_saved ? "Saved" : "Save",
        ),
        !draft.is_saved &&
          button("Discard changes", () => {
            kept("draft", null);
            show();
          }),
        button(isText ? "Edit in forms" : "Edit as text", () => {
          isText = !isText;
          change({}, true);
        }),
      ),
    );
  }
  drawForms();
  drawSide();
  return [h("h1", "Set up"), h("div.split", forms, side)];
}
