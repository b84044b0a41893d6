// The row that the keys act on, by its place on this page.
import { byId } from "./dom.js";

const rows = byId("rows"), scroller = byId("scroller");
export let cursor = 0;

export function placeCursor(place) {
  cursor = Math.max(0, Math.min(rows.rows.length - 1, place));
  for (const row of rows.rows) row.tabIndex = row.sectionRowIndex === cursor ? 0 : -1;
}

export function focusRow(place) {
  placeCursor(place);
  const row = rows.rows[cursor], left = scroller.scrollLeft;
  (row ?? scroller).focus({ preventScroll: true });
  row?.scrollIntoView({ block: "nearest" });
  scroller.scrollLeft = left;
}

export const hasFocus = () => rows.contains(document.activeElement);

// The part of the window in which rows show, below the headings.
function opening() {
  const top = Math.max(0, [...byId("headings").cells].at(-1).getBoundingClientRect().bottom);
  return { top, bottom: Math.min(innerHeight, scroller.getBoundingClientRect().bottom) };
}

export function isSeen() {
  if (!hasFocus()) return false;
  const { top, bottom } = opening(), mark = rows.rows[cursor].querySelector(".mark").getBoundingClientRect();
  return mark.bottom > top + 4 && mark.top < bottom - 4;
}

// How many rows fill that opening, at the height that they have on average.
export function screenful() {
  const { top, bottom } = opening();
  return Math.max(1, Math.floor((bottom - top) / (rows.offsetHeight / rows.rows.length)) - 1 || 1);
}

export function scrollSideways(way) {
  scroller.scrollLeft += way * scroller.clientWidth / 2;
}
