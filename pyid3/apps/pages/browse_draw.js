// Draws the server's state.
import { byId, disable, element } from "./dom.js";

export const statement = (sql) => `${sql};`;
const number = (count) => count.toLocaleString("en");

function classes(flags) {
  return Object.keys(flags).filter((name) => flags[name]).join(" ");
}

// A menu that was filled again would close under the user's hand.
function fillMenu(id, choices) {
  const held = [...byId(id).options].map(({ value }) => value);
  if (JSON.stringify(held) === JSON.stringify(choices.map(([, value]) => value))) return;
  byId(id).replaceChildren(...choices.map(([text, value]) => new Option(text, value)));
}

function markButtons({ row, key, wanted }, tabindex) {
  return [[true, "yes", "✓", "Wanted"], [false, "no", "✗", "Not wanted"]].map(
    ([value, kind, sign, title]) => element("button", {
      class: `mark ${kind}`, title, tabindex, "data-mark": row, "data-key": key,
      "aria-label": `${title}: row ${row + 1}`, "aria-pressed": wanted === value,
    }, sign));
}

function useBox({ name, ignored, usable = true }, place) {
  const use = element("input", {
    id: `use-${place}`, type: "checkbox", "data-use": name, "aria-label": `Use ${name} in the query`,
    checked: ignored ? null : "", disabled: usable ? null : "",
  });
  return element("label", { title: "Whether the query may ask about this column" }, use, " use");
}

function heading(column, place, view) {
  const { name, numeric, ignored } = column;
  const order = view.get("descending") ? "descending" : "ascending";
  return element(
    "th",
    { class: classes({ numeric, ignored }), "aria-sort": view.get("sort") === name ? order : null },
    element("button", { id: `sort-${place}`, "data-sort": name, title: "Sort" }, name),
    useBox(column, place));
}

function relatedHeading(link, place) {
  return element("div", { class: classes({ ignored: link.ignored }) }, link.name, useBox(link, `related-${place}`));
}

// The lists that the user has opened, by their ids, so that drawing again does not close them.
export const opened = new Set();

const isTable = (cell) => cell !== null && typeof cell === "object";
const isNumber = (cell) => /^[-+]?[\d.,]+(e[-+]?\d+)?$/.test(cell ?? "0");

// Each row wraps where the table lacks the room; see `.fit`.
function grid(fields, rows, id) {
  const widths = fields.map((name, place) => Math.max(name.length, ...rows.map(({ [place]: cell }) => (isTable(cell) ? 40 : cell?.length ?? 5))));
  const numeric = fields.map((_, place) => rows.every((cells) => isNumber(cells[place])));
  const line = (cells, index) => element("tr", {}, ...cells.map((cell, place) => element(
    "td", { "data-label": fields[place], class: classes({ numeric: numeric[place], empty: cell === null, inner: isTable(cell), long: cell?.length > 30 }) },
    ...(isTable(cell) ? relatedRows(cell, `${id}-${index}-${place}`, "") : [cell ?? ""]))));
  const head = element("tr", {}, ...fields.map((name, place) => element("th", { class: classes({ numeric: numeric[place] }) }, name)));
  const box = element("div", { class: "fit" }, element("table", {}, element("thead", {}, head), element("tbody", {}, ...rows.map(line))));
  box.style.setProperty("--needs", widths.reduce((sum, width) => sum + 0.6 * Math.min(width, 40) + 1.1, 0));
  return box;
}

// The first few related rows are always in view, and the rest fold away.
function relatedRows({ count, fields, rows }, id, name) {
  const title = element("span", { class: "soft" }, `${name && `${name}: `}${count ? `${number(count)} ${count === 1 ? "row" : "rows"}` : "none"}`);
  if (rows.length === 0) return [title];
  if (count <= 5) return [title, grid(fields, rows, id)];
  const rest = element("details", { id, open: opened.has(id) ? "" : null }, element("summary", { id: `${id}-summary` }, `${number(count - 4)} more`));
  rest.append(grid(fields, rows.slice(4), `${id}-rest`));
  if (count > rows.length) rest.append(element("div", { class: "soft" }, `Fetching ${number(count - rows.length)} more…`));
  return [title, grid(fields, rows.slice(0, 4), id), rest];
}

// One cell holds all the links, each as wide as its table needs.
function besideEachOther(tag, links) {
  for (const link of links) {
    const needs = [...link.querySelectorAll(".fit")].map(({ style }) => style.getPropertyValue("--needs"));
    link.style.flexBasis = `${Math.max(9, ...needs) + 0.5}rem`;
  }
  return links.length ? [element(tag, { class: "related" }, ...links)] : [];
}

function tableRow(row, columns, related) {
  const cells = row.cells.map((cell, place) => {
    const { numeric, ignored } = columns[place];
    return element("td", { class: classes({ numeric, ignored, empty: cell === null, long: cell?.length > 30 }) }, cell ?? "");
  });
  return element(
    "tr",
    { class: classes({ selected: row.selected }), "aria-selected": row.selected, "data-row": row.row, tabindex: -1 },
    element("th", {}, ...markButtons(row, -1)),
    element("td", { class: "numeric number" }, number(row.row + 1)),
    ...cells,
    ...besideEachOther("td", row.related.map((rows, place) => element(
      "div", { class: classes({ ignored: related[place].ignored }) },
      ...relatedRows(rows, `list-${row.row}-${place}`, related[place].name)))));
}

function drawTable({ columns, related, rows, counts, page, pages }, view) {
  const allUsed = [...columns, ...related].every(({ usable = true, ignored }) => !usable || !ignored);
  const useAll = element("input", { id: "use-all", type: "checkbox", checked: allUsed ? "" : null });
  byId("scroller").classList.toggle("linked", related.length > 0);
  byId("scroller").style.setProperty("--columns", columns.length + 2);
  byId("headings").replaceChildren(
    element("th", {}, "Wanted?", element("label", { title: "Use all the columns, or none" }, useAll, " use all")),
    element("th", { class: "numeric number" }, "Row"),
    ...columns.map((column, place) => heading(column, place, view)),
    ...besideEachOther("th", related.map(relatedHeading)));
  byId("rows").replaceChildren(...rows.map((row) => tableRow(row, columns, related)));
  byId("nothing").hidden = rows.length > 0;
  byId("place").textContent = `${number(counts.shown)} ${counts.shown === 1 ? "row" : "rows"},`;
  Object.assign(byId("page"), { value: page, max: pages });
  byId("pages").textContent = number(pages);
  disable("previous", page === 1);
  disable("next", page === pages);
}

function drawControls({ source, tables, table, columns, counts, notes, can_undo }, view) {
  byId("source").textContent = source;
  byId("tables").hidden = tables.length < 2;
  fillMenu("table", tables.map((name) => [name, name]));
  fillMenu("within", [["in any column", ""], ...columns.map(({ name }) => [`in ${name}`, name])]);
  for (const name of ["filter", "within", "show"]) {
    if (byId(name).value !== (view.get(name) ?? "")) byId(name).value = view.get(name) ?? "";
  }
  byId("table").value = table;
  byId("marks").textContent = `${counts.wanted} wanted, ${counts.unwanted} not wanted`;
  byId("about").hidden = notes.length === 0;
  byId("notes").replaceChildren(...notes.map((text) => element("li", {}, text)));
  disable("undo", !can_undo);
  disable("clear", counts.wanted + counts.unwanted + counts.unplaced === 0);
}

function branch(node, edge) {
  const label = edge ? [element("span", { class: "edge" }, edge)] : [];
  if (typeof node === "boolean") {
    const [kind, text] = node ? ["yes", "wanted"] : ["no", "not wanted"];
    return element("li", {}, ...label, element("span", { class: `box leaf ${kind}` }, text));
  }
  return element(
    "li", {}, ...label, element("span", { class: "box" }, node.text),
    element("ul", {}, branch(node.yes, "yes"), branch(node.no, "no")));
}

function drawQuery({ sql, words, tree, counts, advice }) {
  byId("advice").replaceChildren(...advice.map((text) => element("p", {}, text)));
  byId("query").hidden = byId("as-tree").hidden = sql === null;
  byId("guide").hidden = sql !== null;
  byId("count").textContent =
    sql === null ? "No query yet" : `Selects ${number(counts.selected)} of ${number(counts.all)} rows`;
  byId("words").textContent = words;
  byId("sql").textContent = sql && statement(sql);
  byId("copy").textContent = "Copy SQL";
  byId("tree").replaceChildren(tree === null ? "" : element("ul", {}, branch(tree)));
}

function drawSuggestion({ suggestion, columns, related, sql }) {
  byId("suggestion").hidden = suggestion === null;
  if (suggestion === null) return;
  const buttons = markButtons(suggestion, null);
  buttons.forEach((button, place) => { button.id = `suggested-${place}`; });
  byId("find").textContent = `Go to row ${number(suggestion.row + 1)}`;
  byId("suggested-marks").replaceChildren(...buttons);
  byId("why").textContent =
    sql === null ? "It is unlike the rows you marked." : "Queries that fit your marks disagree on it.";
  byId("suggested").replaceChildren(...suggestion.cells.map((cell, place) => element(
    "div", {}, element("dt", {}, columns[place].name),
    element("dd", { class: classes({ empty: cell === null }) }, cell ?? ""))),
  ...suggestion.related.map((rows, place) => element(
    "div", { class: "related" }, element("dt", {}, related[place].name),
    element("dd", {}, ...relatedRows(rows, `suggestion-${suggestion.row}-${place}`, "")))));
}

export function draw(state, view) {
  drawControls(state, view);
  drawTable(state, view);
  drawQuery(state);
  drawSuggestion(state);
}
