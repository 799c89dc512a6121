// What every screen is made of. All text goes in as text nodes, never as markup.

const token = new URLSearchParams(location.search).get("token");
const shown = { campaign: "", screen: "", version: "", outline: null, turn: 0, isBusy: false };
const DRAWN = ["svg", "circle", "line", "text", "polyline", "polygon"];

function h(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const node = DRAWN.includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  node.classList.add(...classes);
  for (const child of children.flat(9)) {
    if (child?.constructor !== Object) {
      if (child || child === 0) node.append(child);
      continue;
    }
    for (const [key, value] of Object.entries(child)) {
      if (key.startsWith("on") || ["value", "checked", "disabled"].includes(key)) node[key] = value;
      else node.setAttribute(key, value);
    }
  }
  return node;
}

const fill = (node, ...children) => node.replaceChildren(...h("div", children).childNodes);
const button = (label, onclick, kind = "") =>
  h(`button${kind}`, { type: "button", onclick }, label);
const link = (screen) => `#${encodeURIComponent(shown.campaign)}/${screen}`;
const download = (what) =>
  `/file?${new URLSearchParams({ token, campaign: shown.campaign, what })}`;
const number = (value, digits = 5) =>
  typeof value === "number" ? String(+value.toPrecision(digits)) : (value ?? "");
// A recipe breaks between its parts, not inside "Ir = 0.04".
const unbroken = (recipe) => recipe.replaceAll(" = ", "\u00a0=\u00a0");
const counted = (count, noun) =>
  `${count} ${noun}${count === 1 ? "" : noun.endsWith("ch") ? "es" : "s"}`;
const table = (titles, rows) =>
  h(
    "div.scroll",
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          titles.map((it) => h("th", it)),
        ),
      ),
      h(
        "tbody",
        rows.map((row) =>
          h(
            "tr",
            row.map((it) => h("td", it)),
          ),
        ),
      ),
    ),
  );

function select(label, options, value, onchange) {
  return h(
    "select",
    { "aria-label": label, onchange },
    options.map((it) => h("option", { value: it }, it)),
    { value },
  );
}

// What is half done survives a reload, in this browser.
function kept(key, value) {
  const name = `evocat/${shown.campaign}/${key}`;
  if (value === undefined) return JSON.parse(localStorage.getItem(name));
  return value === null
    ? localStorage.removeItem(name)
    : localStorage.setItem(name, JSON.stringify(value));
}

// As on the server. A larger file would be sent in vain.
const LARGEST_UPLOAD = 32 << 20;

async function call(action, more = {}, file = null) {
  const line = JSON.stringify({
    action,
    campaign: shown.campaign,
    version: shown.version,
    upload: file?.name,
    ...more,
  });
  const fault = (message) => ({ error: { diagnostics: [{ message, remedy: [] }] } });
  if (file?.size > LARGEST_UPLOAD)
    return fault("The page takes files of up to 32 MB. The command line takes larger ones.");
  try {
    const reply = await fetch(`/api?token=${token}`, {
      method: "POST",
      body: new Blob([line, "\n", file ?? ""]),
    });
    return reply.ok ? await reply.json() : fault(await reply.text());
  } catch {
    return fault(
      "evocat does not answer. Start it again; what you have recorded or typed is safe.",
    );
  }
}

// A copy of a chosen file as it is now. The browser would refuse to read the original once it is edited.
const snapshot = async (file) =>
  file.size > LARGEST_UPLOAD ? file : new File([await file.arrayBuffer()], file.name);

function sheetPicker(label, use) {
  async function onchange({ target }) {
    const file = await snapshot(target.files[0]);
    // Or choosing the mended file again would not count as a change.
    target.value = "";
    use(file);
  }
  return h("input", {
    type: "file",
    accept: ".csv,.tsv,.txt,.xlsx",
    "aria-label": label,
    onchange,
  });
}

const REMEDIES = {
  as_made: "Record as made",
  correct: "Replace the old results",
  replicates: "Keep as replicates",
  outside: "Accept these amounts",
  fresh: "Start afresh",
  keep_results: "Keep the results",
};

// An error or a notice. With `retry`, each option of its remedy is a button.
function diagnostic({ message, remedy, place }, kind = ".note", retry = null) {
  const where =
    place?.row && !place.excerpt
      ? `Row ${place.row}${place.title ? `, ${place.title}` : ""}: `
      : "";
  const phrase = ({ text, option, command }) =>
    text ??
    (retry && REMEDIES[option]
      ? button(REMEDIES[option], () => retry(option))
      : `“${option ?? command}”`);
  const text = (where + message)
    .replace(/^./, (first) => first.toUpperCase())
    .replace(/`(.*?)`/g, "“$1”");
  return h(
    `div${kind}`,
    text,
    remedy.length > 0 && (/[.?\n]$/.test(text) ? " " : "; "),
    remedy.map(phrase),
  );
}

const faults = (error, retry) => error.diagnostics.map((it) => diagnostic(it, ".fault", retry));
const announce = (...nodes) => fill(document.getElementById("news"), nodes);

// Runs a command and shows what it said. A second click meanwhile does nothing.
async function command(name, options, more = {}, screen = shown.screen) {
  if (shown.isBusy) return false;
  shown.isBusy = true;
  const answer = await call("command", { request: { [name]: options }, ...more }, more.file);
  shown.isBusy = false;
  const isStale = answer.error?.diagnostics[0].code === "changed";
  if (!answer.error || isStale) await show(shown.campaign, isStale ? shown.screen : screen);
  if (answer.error)
    announce(
      faults(answer.error, (option) => command(name, { ...options, [option]: true }, more, screen)),
    );
  else
    announce(
      name !== "ask" && h("div.note", answer.text),
      answer.notices.map((it) => diagnostic(it)),
    );
  // The button that was pressed is gone, so the keyboard goes on from what was said.
  if (document.activeElement === document.body) document.getElementById("news").focus();
  return !answer.error;
}

// Dots of { x, y, label, isBest }. Pointing at one, or reaching it by keyboard, names its recipe.
function scatter(dots, across, up) {
  const scale = (key, from, to) => {
    const [low, high] = dots.reduce(
      ([low, high], it) => [Math.min(low, it[key]), Math.max(high, it[key])],
      [Infinity, -Infinity],
    );
    const step = [1, 2, 5, 10]
      .map((it) => it * 10 ** Math.floor(Math.log10((high - low || 1) / 5)))
      .find((it) => (high - low) / it <= 6);
    const [first, last] = [
      Math.floor(low / step),
      Math.max(Math.ceil(high / step), Math.floor(low / step) + 1),
    ];
    const place = (value) => from + ((value / step - first) / (last - first)) * (to - from);
    return [place, Array.from({ length: last - first + 1 }, (_, at) => (first + at) * step)];
  };
  const [[x, xs], [y, ys]] = [scale("x", 60, 980), scale("y", 230, 24)];
  const caption = h("p.soft.caption", "Orange marks the best. Point at a dot to see its recipe.");
  const dot = (it) => {
    const name = () => fill(caption, it.label());
    return h(
      it.isBest ? "circle.best" : "circle",
      { cx: x(it.x), cy: y(it.y), r: dots.length > 400 ? 3 : 5, onmouseenter: name, onfocus: name },
      it.isBest && { tabindex: 0 },
    );
  };
  return [
    h(
      "svg",
      { viewBox: "0 0 1000 270", role: "group", "aria-label": `${up} against ${across}` },
      ys.map((it) => [
        h("line", { x1: 60, x2: 980, y1: y(it), y2: y(it) }),
        h("text", { x: 52, y: y(it) + 4, "text-anchor": "end" }, number(it)),
      ]),
      xs.map((it) => h("text", { x: x(it), y: 248, "text-anchor": "middle" }, number(it))),
      h("text", { x: 520, y: 266, "text-anchor": "middle" }, across),
      h("text", { x: 0, y: 13 }, up),
      dots.map(dot),
    ),
    caption,
  ];
}
