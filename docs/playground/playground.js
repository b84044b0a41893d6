// The forms of the page, and what it draws. Prolog makes every decision.
import { byId, element } from "./dom.js";
import { ask, stop } from "./prolog.js";
import { run } from "./prompt.js";

const MOST_BYTES = Number(byId("own").dataset.most), PALETTE = byId("tree").dataset.palette.split(" ");
const askers = new Map();
let opened = null, refusal = null, typing = null, listing = null, learning = null, tableName = "", view = null;

function tell(id, text, kind = "stderr") {
  byId(id).append(element("span", { class: kind }, text));
}

// Sends a request whose notes and errors are shown in the box `id`, and gives the reply if all went well.
async function askIn(id, request) {
  const print = (text, kind) => askers.get(id) === request && tell(id, text, kind);
  askers.set(id, request);
  byId(id).replaceChildren();
  const reply = await ask(request, (text) => print(text, "soft"));
  if (reply.error) print(reply.error);
  return reply.error ? null : reply;
}

// The table

function refuse(text) {
  byId("result").hidden = true;
  byId("notes").replaceChildren();
  tell("notes", text);
}

const tooLarge = (name) => `${name} is larger than ${MOST_BYTES / 1e6} MB, the most that the playground takes; use fewer rows, or install pyid3`;

function source() {
  const text = byId("csv").value;
  if (byId("table").value) return { table: { bundled: byId("table").value } };
  if (refusal) return { fault: refusal };
  if (new Blob([text]).size > MOST_BYTES) return { fault: tooLarge("This table") };
  if (!text.trim()) return { fault: "Paste a table or open a file first." };
  return { table: { file: opened?.text === text ? opened.name : "pasted.csv", text } };
}

// Gives whether it did. Whatever is wrong with the table is said when it is learned from.
async function listColumns() {
  byId("own").hidden = Boolean(byId("table").value);
  const { table } = source(), { names = [] } = table ? await ask({ verb: "columns", ...table }) : {};
  const chosen = byId("target").value;
  byId("target").replaceChildren(new Option("the last column", ""), ...names.map((name) => new Option(name, name)));
  byId("target").value = names.includes(chosen) ? chosen : "";
  return names.length > 0;
}

function tableChanged() {
  clearTimeout(typing);
  listing = listColumns();
  return listing;
}

async function openFile(file) {
  const text = file.size > MOST_BYTES ? null : await textOf(file);
  if (text === null || /[\0\uFFFD]/.test(text)) {
    refusal = text === null ? tooLarge(file.name) : `${file.name} is not text in UTF-8; save it as "CSV UTF-8", or paste its cells here`;
    refuse(refusal); // and again at each Learn, until there is another table
    return;
  }
  byId("csv").value = text;
  byId("csv").dispatchEvent(new Event("input"));
  opened = { name: file.name, text: byId("csv").value };
  byId("notes").replaceChildren(`${file.name} is open.`);
  tableChanged();
}

// A FileReader heeds a byte order mark, as file.text() does not.
const textOf = (file) => new Promise((resolve) => {
  Object.assign(new FileReader(), { onloadend: ({ target }) => resolve(target.result ?? "\0") }).readAsText(file);
});

// Gives whether it worked. It does not repeat what is under way, nor, unless `afresh`, what is done.
async function learn({ afresh }) {
  if (!await listing) await tableChanged();
  const { table, fault } = source(), algorithm = byId("preset").value, target = byId("target").value;
  const request = { verb: "learn", ...table, algorithm, options: byId("options").value, ...(target && { target }) };
  const key = JSON.stringify(request);
  if (fault) {
    refuse(fault);
    learning = null;
  } else if (learning?.key !== key || (afresh && learning.isDone)) {
    const own = { key, result: learned(request) };
    learning = own;
    own.result.then((worked) => Object.assign(own, { isDone: true, key: worked && key }));
  }
  return learning?.result ?? false;
}

async function learned(request) {
  byId("result").hidden = true;
  if (!await askIn("notes", request)) return false;
  [tableName, view] = [request.bundled ?? request.file, view && { ...view, isOld: true }];
  return refresh();
}

// Whatever Prolog runs may change its model. Gives whether there is one to show.
async function refresh() {
  const now = await ask({ verb: "view" }), before = view;
  if (now.error) {
    refuse(now.error);
    [view, learning] = [null, null];
    return false;
  }
  if (JSON.stringify(now) === JSON.stringify(before)) return true;
  view = now;
  byId("result").hidden = false;
  byId("learned").textContent = `of ${tableName}, by ${view.preset}`;
  drawTree(view);
  byId("queries").replaceChildren(...view.queries.map(([query, purpose]) => element(
    "li", {}, element("button", { type: "button" }, element("code", {}, query)), " ", element("small", { class: "soft" }, purpose))));
  if (JSON.stringify([before?.columns, before?.rows]) !== JSON.stringify([view.columns, view.rows])) {
    drawTable(view);
    drawFields(view);
  }
  await explain();
  return true;
}

function drawTable({ columns, rows, count }) {
  const line = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, String(cell))));
  byId("count").textContent = count > rows.length ? `The first ${rows.length} of ${count.toLocaleString("en")} rows` : `The ${count} rows`;
  byId("rows").replaceChildren(element("table", {},
    element("thead", {}, line("th", ["row", ...columns.map(({ name }) => name)])),
    element("tbody", {}, ...rows.map((cells, index) => line("td", [index + 1, ...cells])))));
}

// The tree. Its boxes come in the order of the printed lines.

function drawTree({ text, boxes }) {
  const lists = [element("ul", {})];
  for (const { depth, edge, title, colour } of boxes) {
    const box = element("span", { class: colour ? "box leaf" : "box" }, title);
    if (colour) box.style.setProperty("--class", PALETTE[(colour - 1) % PALETTE.length]);
    const item = element("li", {}, edge && element("span", { class: "edge" }, edge), box);
    lists[depth].append(item);
    if (!colour) item.append(lists[depth + 1] = element("ul", {}));
  }
  byId("tree").replaceChildren(lists[0]);
  byId("tree").hidden = boxes.length === 0;
  showText("printed", text);
  byId("as-text").open = byId("leaves").hidden = byId("result").classList.toggle("card", boxes.length === 0);
  fitTree();
}

// The points of a scorecard stay at the right edge, however little room its words have.
function showText(id, text) {
  byId(id).replaceChildren(...text.split(/(?<=\n)/).map((line) => {
    const [, words, gap, points] = view.boxes.length ? [] : line.match(/^(.*?)( {2,})((?:[-+]?\d\S*\s+)+)$/) ?? line.match(/^()( {8,})(.*\n)$/) ?? [];
    return points ? element("span", { class: "points" }, element("span", {}, words), element("span", { hidden: "" }, gap), element("span", {}, points)) : line;
  }));
}

function fitTree() {
  const tree = byId("tree");
  tree.classList.add("down");
  tree.classList.toggle("down", tree.scrollWidth <= tree.clientWidth);
}

// The example

function drawFields({ columns, rows }) {
  byId("fields").replaceChildren(...columns.slice(0, -1).map(({ name, kind, values }) => {
    const choices = [new Option("unknown", ""), ...values.map((value) => new Option(value, value))];
    const field = values.length ? element("select", {}, ...choices) : element(kind === "rows" ? "textarea" : "input", { placeholder: kind === "rows" ? "none" : "unknown", spellcheck: false });
    return element("label", { class: kind === "rows" ? "whole" : null }, name, field);
  }));
  byId("row").replaceChildren(...rows.map((_, index) => new Option(index + 1)));
  takeRow();
}

const fields = () => [...byId("fields").children].map((label) => label.lastElementChild);

function takeRow() {
  const cells = view.rows[byId("row").selectedIndex];
  fields().forEach((field, place) => { field.value = cells[place]; });
}

async function explain() {
  const request = { verb: "explain", values: fields().map(({ value }) => value.trim()) };
  byId("result").classList.add("undecided");
  const reply = await askIn("example-notes", request);
  if (!view || askers.get("example-notes") !== request) return;
  byId("result").classList.remove("undecided");
  showText("why", reply?.text ?? "");
  document.querySelectorAll(".taken").forEach((item) => item.classList.remove("taken"));
  for (const path of reply?.paths ?? []) {
    let item = byId("tree");
    for (const number of [1, ...path]) (item = item.lastElementChild.children[number - 1]).classList.add("taken");
  }
}

// The user's own Prolog

async function consult() {
  if (await askIn("program-notes", { verb: "consult", file: "program.pl", text: byId("program").value })) tell("program-notes", "It is loaded.", "soft");
  await refresh();
}

async function runClassroom() {
  byId("classroom-tree").textContent = "";
  if (!await learn({ afresh: false })) {
    byId("notes").scrollIntoView();
    return;
  }
  const reply = await askIn("classroom-notes", { verb: "classroom", file: "id3.pl", text: byId("id3").value });
  if (!reply) return;
  const rows = reply.used < view.count ? `${reply.used} complete rows` : `${reply.used} rows`;
  tell("classroom-notes", `From the ${rows} of ${tableName}, this is ${reply.text === reply.usual ? "" : "not "}the tree that the preset dix learns.`, "soft");
  byId("classroom-tree").textContent = reply.text;
}

function goToRoutine(names) {
  const [predicate, routine] = names.split(" "), editor = byId("id3"), pascal = byId("pascal");
  const line = editor.value.split("\n").findIndex((each) => each.startsWith(`${predicate}(`));
  editor.scrollTop = (line - 3) * parseFloat(getComputedStyle(editor).lineHeight);
  pascal.scrollTop = [...pascal.querySelectorAll(".nf")].findLast(({ textContent }) => textContent === routine).offsetTop - 60;
}

// What was typed outlasts a reload, in this tab alone.
try {
  for (const editor of [byId("csv"), byId("program"), byId("id3")]) {
    editor.value = sessionStorage.getItem(editor.id) ?? editor.defaultValue;
    editor.addEventListener("input", () => sessionStorage.setItem(editor.id, editor.value.slice(0, MOST_BYTES + 1)));
  }
} catch {
  // The browser forbids storage, and the page does without.
}
for (const editor of [byId("program"), byId("id3")]) {
  editor.onkeyup = editor.onclick = () => {
    byId(`${editor.id}-line`).textContent = `line ${editor.value.slice(0, editor.selectionStart).split("\n").length}`;
  };
}

const onSubmit = (id, act) => byId(id).addEventListener("submit", (event) => { event.preventDefault(); act(); });
onSubmit("learning", () => learn({ afresh: true }));
onSubmit("example", explain);
byId("table").onchange = tableChanged;
byId("csv").oninput = () => {
  clearTimeout(typing);
  [refusal, listing, typing] = [null, null, setTimeout(tableChanged, 300)];
};
byId("file").onchange = ({ target: { files } }) => files.length && openFile(files[0]);
byId("file").onclick = ({ target }) => { target.value = ""; }; // so that the same file can be opened again
byId("fields").oninput = explain;
byId("row").onchange = () => { takeRow(); explain(); };
byId("queries").onclick = ({ target }) => { if (target.closest("button")) { run(target.textContent); byId("query").focus(); } };
byId("consult").onclick = consult;
byId("run").onclick = runClassroom;
byId("restore").onclick = () => {
  if (!confirm("Put the original program back, in place of your edits?")) return;
  byId("id3").value = byId("id3").defaultValue;
  byId("id3").dispatchEvent(new Event("input"));
};
byId("routine").onchange = ({ target }) => goToRoutine(target.value);
byId("stop").onclick = stop;
addEventListener("keydown", ({ key }) => key === "Escape" && stop());
addEventListener("prologchanged", refresh);
addEventListener("resize", fitTree);
document.querySelectorAll(".rows, .tree").forEach(watchScrolling);
byId("unserved").hidden = true;
tableChanged();
learn({ afresh: true });
