// What a box scrolls out of sight is announced below it. A cell with a digit that an edge or a
// fixed column would cut is blanked until it is whole, since 132 must never read as 13.
function announce(box) {
  const cue = box.nextElementSibling;
  const { scrollLeft: left, scrollTop: top, scrollWidth, scrollHeight, clientWidth, clientHeight } = box;
  const ways = { "←": left, "↑": top, "↓": scrollHeight - clientHeight - top, "→": scrollWidth - clientWidth - left };
  const hidden = Object.keys(ways).filter((way) => ways[way] > 2);
  cue.hidden = hidden.length === 0;
  cue.textContent = `Scroll for more ${hidden.join(" ")}`;
  box.querySelectorAll(".astride").forEach((cell) => cell.classList.remove("astride"));
  if (scrollWidth > clientWidth) [...box.querySelectorAll(":scope > table")].flatMap(cutCells).forEach((cell) => cell.classList.add("astride"));
}

function cutCells(table) {
  const frame = table.parentNode.getBoundingClientRect(), rows = [...table.tBodies[0].rows];
  const cells = [...(rows[0]?.cells ?? [])].filter((cell) => !cell.matches(".related"));
  const isFixed = (cell) => getComputedStyle(cell).position === "sticky";
  const fixed = cells.filter(isFixed).map((cell) => cell.getBoundingClientRect());
  const edges = [frame.left, frame.left + table.parentNode.clientWidth, ...fixed.flatMap(({ left, right }) => [left, right])];
  const isCut = ({ left, right, width }) => width < frame.width / 2 && edges.some((x) => left + 5 < x && x < right - 5);
  const cut = cells.filter((cell) => !isFixed(cell) && isCut(cell.getBoundingClientRect()));
  return rows.flatMap((row) => cut.map(({ cellIndex }) => row.cells[cellIndex])).filter((cell) => /\d/.test(cell.textContent));
}

function watchScrolling(box) {
  box.after(Object.assign(document.createElement("p"), { className: "cue", hidden: true, ariaHidden: true }));
  const update = () => announce(box);
  box.addEventListener("scroll", update);
  new ResizeObserver(() => requestAnimationFrame(update)).observe(box);
  new MutationObserver(update).observe(box, { childList: true, subtree: true, attributeFilter: ["open"] });
}
