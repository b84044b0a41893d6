// The server keeps the marks and the address keeps the view, so a reload loses neither.
import { byId, draw } from "./browse_draw.js";

let view = new URLSearchParams(location.search);
let state = null;
let cursor = 0; // the place on this page of the row that the keys act on
let queue = Promise.resolve();
let waiting = 0;

// Each action waits for the one before, so keys that are typed ahead act on the right row.
function inTurn(action) {
  waiting += 1;
  document.body.ariaBusy = true;
  queue = queue.then(action).catch(report).finally(() => {
    waiting -= 1;
    document.body.ariaBusy = waiting > 0;
  });
}

function report(error) {
  byId("error").textContent = error.message;
  byId("error").hidden = false;
}

async function ask(route, body, find) {
  const search = new URLSearchParams(view);
  if (find !== undefined) search.set("find", find);
  const headers = { "Content-Type": "application/json" };
  const post = body && { method: "POST", headers, body: JSON.stringify(body) };
  const response = await fetch(`/api/${route}?${search}`, post).catch(() => {
    throw new Error("pyid3 browse does not answer. If it was stopped, start it again.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  show(answer, find ?? state?.rows[cursor]?.row);
}

function show(answer, cursorRow) {
  const focused = document.activeElement;
  const inRows = byId("rows").contains(focused);
  state = answer;
  setView({ page: state.page > 1 ? state.page : "" });
  history.replaceState(null, "", view.size ? `?${view}` : "/");
  byId("error").hidden = true;
  draw(state, view);
  const place = state.rows.findIndex(({ row }) => row === cursorRow);
  placeCursor(place < 0 ? cursor : place);
  (inRows ? byId("rows").rows[cursor] : byId(focused.id))?.focus({ preventScroll: true });
}

function placeCursor(place) {
  cursor = Math.max(0, Math.min(state.rows.length - 1, place));
  for (const row of byId("rows").rows) row.tabIndex = row.sectionRowIndex === cursor ? 0 : -1;
}

function focusRow(place) {
  placeCursor(place);
  const row = byId("rows").rows[cursor];
  row?.focus({ preventScroll: true });
  row?.scrollIntoView({ block: "nearest" });
}

function setView(changes) {
  for (const [name, value] of Object.entries(changes)) {
    if (value === "") view.delete(name);
    else view.set(name, value);
  }
}

async function look(changes) {
  setView({ page: "", ...changes });
  await ask("view");
  placeCursor(0);
  byId("scroller").scrollTop = 0;
}

function sortBy(name) {
  if (view.get("sort") !== name) return look({ sort: name, descending: "" });
  return look(view.has("descending") ? { sort: "", descending: "" } : { descending: 1 });
}

async function turnPage(step) {
  const page = state.page + step;
  if (page >= 1 && page <= state.pages) await look({ page });
}

async function step(by) {
  const place = cursor + by;
  if (!byId("rows").contains(document.activeElement)) return focusRow(cursor);
  if (state.rows[place] || state.page === (by > 0 ? state.pages : 1)) return focusRow(place);
  await turnPage(by);
  return focusRow(by > 0 ? 0 : state.rows.length);
}

// A row is marked only when the user can see that it has the cursor.
async function markCursor(wanted) {
  if (!byId("rows").contains(document.activeElement)) focusRow(cursor);
  else await ask("mark", { row: state.rows[cursor].row, wanted });
}

async function findSuggestion() {
  if (!state.suggestion) return;
  setView({ filter: "", show: "" });
  await ask("view", undefined, state.suggestion.row);
  focusRow(cursor);
}

async function openTable(table) {
  const before = view;
  view = new URLSearchParams({ table });
  await look({}).catch((error) => {
    view = before;
    byId("table").value = state.table;
    throw error;
  });
}

async function copySql() {
  await navigator.clipboard.writeText(state.sql);
  byId("copy").textContent = "Copied";
}

const undo = () => ask("undo", {});
const clicks = {
  undo, clear: () => ask("clear", {}), copy: copySql, find: findSuggestion,
  previous: () => turnPage(-1), next: () => turnPage(1),
};
const keys = {
  ArrowUp: () => step(-1), ArrowDown: () => step(1), ArrowLeft: clicks.previous, ArrowRight: clicks.next,
  y: () => markCursor(true), n: () => markCursor(false),
  Delete: () => markCursor(null), Backspace: () => markCursor(null),
  u: undo, s: findSuggestion, "/": () => byId("filter").focus(),
};

addEventListener("click", ({ target }) => {
  const { mark, sort, use } = target.dataset;
  const row = target.closest("#rows tr");
  if (row) placeCursor(row.sectionRowIndex);
  if (mark !== undefined) {
    const wanted = target.ariaPressed === "true" ? null : target.classList.contains("yes");
    inTurn(() => ask("mark", { row: Number(mark), wanted }));
  }
  if (sort !== undefined) inTurn(() => sortBy(sort));
  if (use !== undefined || target.id === "use-all") {
    inTurn(() => ask("ignore", { column: use, ignored: !target.checked }));
  }
  if (Object.hasOwn(clicks, target.id)) inTurn(clicks[target.id]);
});

addEventListener("input", ({ target: { id, value } }) => {
  if (id === "table") inTurn(() => openTable(value));
  if (["filter", "within", "show"].includes(id)) {
    setView({ [id]: value }); // at once, so that an earlier answer does not undo the typing
    inTurn(() => look({}));
  }
  if (["table", "show"].includes(id)) inTurn(() => focusRow(0));
});

addEventListener("keydown", (event) => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const command = event.ctrlKey || event.metaKey;
  let action = command ? { z: undo }[key] : keys[key];
  if (event.target.matches("select") || event.altKey) action = undefined;
  if (event.target.id === "filter") {
    action = ["ArrowDown", "Enter"].includes(key) ? () => focusRow(0) : undefined;
  }
  if (!action || !state) return;
  event.preventDefault();
  if (key === "/") action(); // the keys that follow are text, so this cannot wait
  else inTurn(action);
});

// The address may be from an earlier run on another table.
inTurn(() => ask("view").catch(() => {
  view = new URLSearchParams();
  return ask("view");
}));
