// The campaigns of the folder, starting one, and where one stands.

const NOTHING =
  '[objectives]\nyield = { goal = "maximize" }\n\n[variables]\ntemperature = { min = 20, max = 200, step = 5 }\n';

async function home() {
  const { campaigns, folder, error } = await call("list");
  if (error) return faults(error);
  const card = ({ name, counts }) =>
    h(
      "a.card",
      { href: `#${encodeURIComponent(name)}/${counts ? "overview" : "setup"}` },
      h("h2", name),
      h(
        "p.soft",
        counts
          ? `${counted(counts.done, "result")}, ${counts.pending} in progress, ${counted(counts.batches, "batch")}`
          : "Its file needs mending.",
      ),
    );
  const name = h("input", { "aria-label": "Name", placeholder: "such as methanation" });
  const roles = h("div");
  // By column, the role that the user gave it. It stays when a mended sheet is chosen again.
  const chosen = new Map();
  async function create(more, screen, file) {
    const campaign = name.value.trim() || "campaign";
    const answer = await call("create", { campaign, ...more }, file);
    if (answer.error) return announce(faults(answer.error));
    await show(campaign, answer.refusal ? "batch" : screen);
    if (answer.refusal)
      return announce(
        h("div.note", "The campaign is made. Mend the sheet, and upload it below."),
        faults(answer.refusal),
      );
    announce(file && [h("div.note", answer.text), answer.notices.map((it) => diagnostic(it))]);
  }
  async function survey(file) {
    const { columns, error } = await call("survey", {}, file);
    announce(error && faults(error));
    if (error) return;
    name.value ||= file.name.replace(/\.[^.]*$/, "");
    const choices = columns.map((it) =>
      select(
        `Role of ${it.name}`,
        ["input", "maximize", "minimize", "ignore"],
        chosen.get(it.name) ?? it.role,
        (event) => chosen.set(it.name, event.target.value),
      ),
    );
    // Only the user knows whether a further measurement is a goal too.
    const needsCheck = (it) => it.is_doubtful || it.reason === "looks measured";
    fill(
      roles,
      h(
        "div.card",
        h("h2", "What is each column?"),
        h(
          "p.soft",
          "An input is what you choose. Check those marked ?, and say which results to maximize or minimize.",
        ),
        table(
          ["", "Column", "Role", "It holds", "Why"],
          columns.map((it, at) => [
            needsCheck(it) && "?",
            it.name,
            choices[at],
            h("div.wraps", it.holds.slice(0, 60)),
            h("div.wraps", it.reason),
          ]),
        ),
        h(
          "div.bar",
          button(
            "Start the campaign",
            () => create({ roles: choices.map((it) => it.value) }, "overview", file),
            ".main",
          ),
        ),
      ),
    );
  }
  const drop = {
    ondragover: (event) => event.preventDefault(),
    ondrop: async (event) => {
      event.preventDefault();
      if (event.dataTransfer.files.length) survey(await snapshot(event.dataTransfer.files[0]));
    },
  };
  return [
    h("h1", `Campaigns in ${folder}`),
    campaigns.length
      ? h("div.cards", campaigns.map(card))
      : h(
          "p.soft",
          "There are none yet. A campaign looks for your best recipe in as few experiments as it can.",
        ),
    h(
      "div.card.drop",
      drop,
      h("h2", "Start a campaign"),
      h("div.bar", h("label", "Name ", name)),
      h(
        "p",
        "Drop a sheet of earlier results here, or choose one: ",
        sheetPicker("Results sheet", survey),
      ),
      h(
        "div.bar",
        "Or start",
        button("From an example", () => create({}, "setup")),
        button("From nothing", () => create({ text: NOTHING }, "setup")),
      ),
    ),
    roles,
  ];
}

async function overview() {
  const [status, results] = await Promise.all([call("status"), call("results")]);
  if (status.error) return faults(status.error);
  const { counts, outcomes, simulated } = shown.outline;
  const [best, goals] = [
    status.leaders[0],
    outcomes.filter((it) => it.steers).map((it) => it.name),
  ];
  const values = (leader) =>
    leader.values
      .map((it) => `${it.name} ${it.value}${it.estimate ? ` (estimate ${it.estimate})` : ""}`)
      .join(", ");
  const [next, label, screen] =
    status.stop && !counts.pending
      ? [status.stop, "Change the budget", "setup"]
      : simulated
        ? [
            "A program answers this campaign, and is started from the command line. This page follows it.",
            "See the results",
            "results",
          ]
        : counts.pending
          ? [`${counted(counts.pending, "recipe")} in progress.`, "Enter results", "batch"]
          : [
              counts.done ? "All results are in." : "Nothing has been made yet.",
              "Plan the next batch",
              "batch",
            ];
  const [across, up] = goals.length > 1 ? goals : ["experiment", goals[0]];
  const bests = status.leaders.slice(0, goals.length > 1 ? 30 : 1).map((it) => it.id);
  const [x, y, fidelity] = [across, up, "fidelity"].map((it) => results.columns.indexOf(it));
  const dots = results.rows
    .map((row, at) => ({
      row,
      x: goals.length > 1 ? row[x] : at + 1,
      y: row[y],
      isBest: bests.includes(row[0]),
      label: () => recipeOf(results.columns, row),
    }))
    .filter(
      (it) =>
        it.row[2] === "done" &&
        (it.row[fidelity] ?? "full") === "full" &&
        typeof it.x === "number" &&
        typeof it.y === "number",
    );
  const headline = best?.values.find((it) => it.name === goals[0]);
  return [
    h("h1", "Where it stands"),
    h("p.soft", `Aims: ${outcomes.map((it) => it.aim).join("; ")}. ${status.standing}`),
    status.notices.map((it) => diagnostic(it)),
    h(
      "div.cards",
      h(
        "div.card",
        h("h2", goals.length > 1 ? `Best in ${goals[0]}` : "Best recipe"),
        best
          ? [
              h("p.big", `${headline.name} ${headline.value}`),
              h("p", unbroken(best.recipe)),
              h("p.soft", best.id, headline.estimate && `, estimate ${headline.estimate}`),
            ]
          : h(
              "p.soft",
              counts.done
                ? "No recipe is within the limits yet."
                : "It shows here once there are results.",
            ),
      ),
      h(
        "div.card",
        h("h2", "Should you go on?"),
        status.advice
          ? h("p", status.advice)
          : h("p.soft", "That can be said from five results on."),
      ),
      h(
        "div.card",
        h("h2", "What to do next"),
        h("p", next),
        h(
          "div.bar",
          h("a.button.main", { href: link(screen) }, label),
          counts.done > 0 &&
            h("a.button", { href: download("report"), target: "_blank" }, "Full report"),
        ),
      ),
    ),
    dots.length > 0 &&
      h(
        "div.card",
        h("h2", goals.length > 1 ? "Trade-off" : "Progress"),
        scatter(dots, across, up),
      ),
    best &&
      h(
        "div.card",
        h("h2", goals.length > 1 ? "Best trade-offs" : "The leaders"),
        table(
          ["Id", "Results", "Recipe"],
          status.leaders.map((it) => [
            it.id,
            h("div.wraps", values(it)),
            h("div.wraps", unbroken(it.recipe)),
          ]),
        ),
        status.highest &&
          h(
            "p",
            `The best reading, ${values(status.highest)}, is ${status.highest.id}'s. It may be luck or drift.`,
          ),
        status.promise && h("p", unbroken(status.promise.join(" "))),
        status.remarks.map((it) => h("p", it)),
      ),
  ];
}
