const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const filters = document.getElementById("filters");
const fields = all("input, select", filters);
const buttons = all("button", filters);
const target = (hash) => document.getElementById(decodeURIComponent(hash.slice(1)));
const rows = new Map(all(".cell").map((row) => [row.id, { row, causes: [] }]));
const findings = all("[data-cells]").map((card) => {
  const cells = card.dataset.cells.split(" ").filter(Boolean).map((id) => rows.get(id));
  const commands = card.querySelector(".commands");
  const finding = { card, cells, commands, own: commands?.textContent };
  for (const cell of cells) cell.causes.push(finding);
  return finding;
});

// A cause is found by what it says, but not by the cells that it names.
function causeSays(cause, word) {
  cause.text ??= all(":scope > summary, dd:not(.names), pre:not(.commands)", cause.card)
    .map((part) => part.textContent).join("\n").toLowerCase();
  return cause.text.includes(word);
}

// Whether a cell has all the words. Those that one of its causes has also narrow down the causes shown.
function matches(cell, words) {
  if (words.length) cell.text ??= cell.row.textContent.toLowerCase();
  const inCause = words.filter((word) => cell.causes.some((cause) => causeSays(cause, word)));
  cell.narrowing = inCause.filter((word) => !cell.row.id.toLowerCase().includes(word));
  return words.every((word) => inCause.includes(word) || cell.text.includes(word));
}

// The address holds the filters, so that a link, a reload and Back all show the same.
function apply() {
  const wanted = new URLSearchParams(location.search);
  for (const field of fields) {
    const value = wanted.get(field.name) ?? "";
    if (field.value !== value) field.value = value;
    if (field.selectedIndex < 0) field.value = "";
  }
  for (const button of buttons) button.setAttribute("aria-pressed", wanted.getAll("kind").includes(button.value));
  const words = fields[0].value.toLowerCase().split(/\s+/).filter(Boolean);
  const kinds = pressed();
  const axes = fields.slice(1).filter((select) => select.value);
  let shown = 0;
  for (const cell of rows.values()) {
    const { row } = cell;
    row.hidden = !(
      (!kinds.length || kinds.includes(row.dataset.kind)) &&
      axes.every((select) => row.dataset[select.name] === select.value) &&
      matches(cell, words)
    );
    shown += !row.hidden;
  }
  for (const link of all("a.tile, .names a")) link.classList.toggle("dimmed", target(link.hash).hidden);
  for (const finding of findings) {
    const { card, cells, commands, own } = finding;
    const first = cells.find((cell) => !cell.row.hidden && cell.narrowing.every((word) => causeSays(finding, word)));
    card.hidden = !first && cells.length > 0;
    if (!(first && commands)) continue;
    commands.textContent = first === cells[0] ? own : first.row.querySelector(".commands")?.textContent ?? "";
    commands.hidden = !commands.textContent;
  }
  for (const count of all("#shown")) count.textContent = shown < rows.size ? `${shown} of ` : "";
  document.getElementById("nothing").hidden = shown > 0 || !rows.size;
}

function pressed() {
  return buttons.filter((button) => button.getAttribute("aria-pressed") === "true").map((button) => button.value);
}

function choose(kinds, chosen = fields) {
  const pairs = chosen.filter((field) => field.value).map((field) => [field.name, field.value]);
  const address = new URL(location);
  address.search = new URLSearchParams([...pairs, ...kinds.map((kind) => ["kind", kind])]);
  history.replaceState(null, "", address);
  apply();
}

function reveal(hash) {
  const part = target(hash);
  if (!part?.matches("details")) return;
  part.hidden = false;
  part.open = true;
}

function restore() {
  apply();
  reveal(location.hash);
}

filters.hidden = false;
filters.addEventListener("input", () => choose(pressed()));
document.addEventListener("click", ({ target: clicked }) => {
  const kind = clicked.closest("#filters button")?.value;
  if (kind) choose(pressed().includes(kind) ? pressed().filter((other) => other !== kind) : [...pressed(), kind]);
  if (clicked.closest("#nothing button")) choose([], []);
  reveal(clicked.closest("a[href^='#']")?.hash ?? "");
});
// What gets the focus or is linked must stop below the bar, however many lines that takes.
new ResizeObserver(() => {
  document.documentElement.style.setProperty("--bar", `${filters.offsetHeight}px`);
}).observe(filters);
addEventListener("popstate", restore);
addEventListener("pageshow", restore);
restore();
