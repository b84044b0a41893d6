// The server keeps the marks and the address keeps the view, so a reload loses neither.
import { OutOfDate, inTurn, request, tell, whenIdle } from "./browse_ask.js";
import { cursor, focusRow, hasFocus, isSeen, placeCursor, screenful, scrollSideways } from "./browse_cursor.js";
import { draw, opened, statement } from "./browse_draw.js";
import { byId } from "./dom.js";

const POLL_MILLISECONDS = 1500;
let view = new URLSearchParams(location.search);
let state = null;

// The server refuses what was asked of another `revision` of the query.
async function send(path, more = {}, body) {
  const search = new URLSearchParams([...view, ...Object.entries(more)]);
  try {
    return await request(path, search, body);
  } catch (error) {
    if (error instanceof OutOfDate) await load();
    throw error;
  }
}

async function ask(route, more, body) {
  show(await (await send(`api/${route}`, more, body)).json(), more?.find);
}

// The address may name a table or a column that has since gone.
async function load() {
  const response = await request("api/view", view).catch(async () => {
    const plain = await request("api/view", "");
    view = new URLSearchParams();
    return plain;
  });
  show(await response.json());
}

// Another tab may act, and another program may change the data.
async function poll() {
  if (!state) return load();
  const wasUnsure = document.body.classList.contains("unsure");
  try {
    const answer = await (await send("api/view")).json();
    const isOthers = answer.work !== state.work;
    if (wasUnsure || JSON.stringify(answer) !== JSON.stringify(state)) show(answer);
    if (isOthers) tell("The marks were changed in another tab, and this one now shows that.");
  } catch (error) {
    if (error instanceof OutOfDate) throw error;
    document.body.classList.add("unsure");
    throw error;
  }
}

function show(answer, sought) {
  const focused = document.activeElement, inRows = hasFocus(), key = state?.rows[cursor]?.key;
  const isSame = answer.rows[cursor]?.key === key;
  state = answer;
  setView({ page: state.page > 1 ? state.page : "" });
  history.replaceState(null, "", view.size ? `?${view}` : "./");
  tell("");
  document.body.classList.remove("unsure");
  draw(state, view);
  const place = state.rows.findIndex((row) => (sought === undefined ? !isSame && row.key === key : row.row === sought));
  placeCursor(place < 0 ? cursor : place);
  if (focused === document.body) return;
  const again = byId(focused.id) ?? (inRows ? null : focused);
  (again?.checkVisibility() ? again : byId("rows").rows[cursor] ?? byId("scroller")).focus({ preventScroll: true });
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

async function goToPage(page) {
  if (page >= 1 && page <= state.pages && page !== state.page) await look({ page });
}

// From the edge of one page, the cursor goes on to the next.
async function step(by) {
  if (!hasFocus()) return focusRow(cursor);
  const way = Math.sign(by);
  if (state.rows[cursor + way] || state.page === (by > 0 ? state.pages : 1)) return focusRow(cursor + by);
  await goToPage(state.page + way);
  return focusRow(by > 0 ? 0 : Infinity);
}

async function goToEnd(page, place) {
  await goToPage(page);
  focusRow(place);
}

const mark = ({ row, key }, wanted) => ask("mark", {}, { row: Number(row), key, wanted });

// A row is marked only when the user can see that it has the cursor.
const markCursor = (wanted) => (isSeen() ? mark(state.rows[cursor], wanted) : focusRow(cursor));

async function findSuggestion() {
  if (!state.suggestion) return;
  setView({ filter: "", show: "" });
  await ask("view", { find: state.suggestion.row });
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
  await navigator.clipboard.writeText(statement(state.sql));
  byId("copy").textContent = "Copied";
}

// It asks first, since a download that is refused would not say why.
async function download(name) {
  const { table, revision } = state;
  await ask("view", { revision });
  const href = `${name}?${new URLSearchParams({ table, revision })}`;
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

const goBack = (route) => ask(route, { revision: state.revision }, {});
const clicks = {
  undo: () => goBack("undo"), clear: () => goBack("clear"), copy: copySql, find: findSuggestion,
  csv: () => download("selected.csv"), model: () => download("query.pl"),
  previous: () => goToPage(state.page - 1), next: () => goToPage(state.page + 1),
};
const keys = {
  ArrowUp: () => step(-1), ArrowDown: () => step(1), ArrowLeft: clicks.previous, ArrowRight: clicks.next,
  PageUp: () => step(-screenful()), PageDown: () => step(screenful()),
  Home: () => goToEnd(1, 0), End: () => goToEnd(state.pages, Infinity),
  "Shift+ArrowLeft": () => scrollSideways(-1), "Shift+ArrowRight": () => scrollSideways(1),
  y: () => markCursor(true), n: () => markCursor(false),
  Delete: () => markCursor(null), Backspace: () => markCursor(null),
  u: clicks.undo, "Control+z": clicks.undo, s: findSuggestion, Escape: () => focusRow(cursor),
};
const fields = { "/": "filter", g: "page" };

addEventListener("click", ({ target, detail }) => {
  const { mark: row, key, sort, use } = target.dataset, line = target.closest("#rows > tr");
  if (line) placeCursor(line.sectionRowIndex);
  // By the second click of two, another row may be under the pointer.
  if (key !== undefined && detail < 2) {
    const wanted = target.getAttribute("aria-pressed") === "true" ? null : target.classList.contains("yes");
    inTurn(() => mark({ row, key }, wanted));
  }
  if (sort !== undefined) inTurn(() => sortBy(sort));
  if (use !== undefined || target.id === "use-all") {
    inTurn(() => ask("ignore", {}, { column: use, ignored: !target.checked }));
  }
  if (Object.hasOwn(clicks, target.id) && target.getAttribute("aria-disabled") !== "true") inTurn(clicks[target.id]);
});

// The keys act on the row that has the focus, however that got there.
addEventListener("focusin", ({ target }) => {
  const line = target.closest?.("#rows > tr");
  if (line) placeCursor(line.sectionRowIndex);
});

// The server sends all the related rows of a row only while one of its lists is open.
addEventListener("toggle", ({ target: { id, open } }) => {
  if (open === opened.has(id)) return;
  opened[open ? "add" : "delete"](id);
  setView({ open: [...new Set([...opened].map((each) => each.split("-")[1]))].join(",") });
  inTurn(() => ask("view")); // now, or the next poll would redraw the page unasked
}, true);

addEventListener("input", ({ target: { id, value } }) => {
  if (id === "table") inTurn(() => openTable(value));
  if (["filter", "within", "show"].includes(id)) {
    setView({ [id]: value }); // at once, so that an earlier answer does not undo the typing
    inTurn(() => look({}));
  }
});

byId("page").addEventListener("change", ({ target: { value } }) => {
  inTurn(() => look({ page: Math.max(1, Math.trunc(value)) }));
});

function keyName({ key, ctrlKey, metaKey, shiftKey }) {
  const name = key.length === 1 ? key.toLowerCase() : `${shiftKey ? "Shift+" : ""}${key}`;
  return ctrlKey || metaKey ? `Control+${name}` : name;
}

// The focus moves at once, since it decides what the keys that follow mean.
addEventListener("keydown", (event) => {
  const key = keyName(event), { target } = event;
  if (event.altKey || !state) return;
  if (target.matches("select, #filter, #page")) {
    const exits = { filter: ["Enter", "ArrowDown"], page: ["Enter"] }[target.id] ?? ["Escape"];
    if (!exits.includes(key)) return;
    byId("scroller").focus({ preventScroll: true });
    inTurn(() => focusRow(0));
  } else if (Object.hasOwn(fields, key)) {
    byId(fields[key]).focus();
    byId(fields[key]).select();
  } else if (Object.hasOwn(keys, key) && !(target.closest("aside") && /Arrow|Page|Home|End/.test(key))) {
    inTurn(keys[key]);
  } else {
    return;
  }
  event.preventDefault();
});

watchScrolling(byId("scroller"));
view.delete("open");
inTurn(load);
(async function watch() {
  await whenIdle(() => document.hidden || poll());
  setTimeout(watch, POLL_MILLISECONDS);
})();
