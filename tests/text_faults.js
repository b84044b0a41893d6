// Gives what is wrong with the text within an element. Each line of text is cut down to what its
// scroll boxes show. A box that scrolls may hide text if it says so, and nothing else may.
(root) => {
  const faults = [], lines = [], frames = new Map(), range = document.createRange();
  const page = { left: 0, right: document.documentElement.clientWidth, top: -1e9, bottom: 1e9 };
  const meet = (a, b) => ({
    left: Math.max(a.left, b.left), right: Math.min(a.right, b.right),
    top: Math.max(a.top, b.top), bottom: Math.min(a.bottom, b.bottom) });
  function frameOf(element) {
    if (!element || element === document.body) return { shown: page, room: page };
    if (!frames.has(element)) {
      const outer = frameOf(element.parentElement), style = getComputedStyle(element);
      const box = element.getBoundingClientRect().toJSON();
      if (style.overflowX === "auto") box.right = box.left + element.clientLeft + element.clientWidth;
      const scrolls = element.matches(".tree, .rows, #scroller") && style.overflowX === "auto";
      const clips = style.overflowX !== "visible" && style.display !== "inline";
      if (scrolls && box.right > outer.room.right + 1) faults.push(`box too wide: ${element.className}`);
      const hides = element.scrollWidth > element.clientWidth + 2 || element.scrollHeight > element.clientHeight + 2;
      const cue = element.nextElementSibling;
      if (scrolls && hides && !(cue?.matches(".cue") && cue.checkVisibility())) faults.push(`no cue: ${element.className}`);
      frames.set(element, {
        shown: clips && !element.matches("main") ? meet(outer.shown, box) : outer.shown,
        room: scrolls ? { ...page, left: -1e9, right: 1e9 }
          : style.overflowY === "hidden" ? meet(outer.room, box) : outer.room });
    }
    return frames.get(element);
  }
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode, parent = node.parentElement, text = node.data.trim();
    if (!text || parent.closest("select, title, script") || !parent.checkVisibility({ visibilityProperty: true })) continue;
    const { a, b } = parent.getScreenCTM?.() ?? { a: 1, b: 0 };
    const size = parseFloat(getComputedStyle(parent).fontSize) * Math.hypot(a, b);
    if (size < 10.995) faults.push(`${size}px: ${text}`);
    const { shown, room } = frameOf(parent);
    range.setStart(node, node.data.indexOf(text));
    range.setEnd(node, node.data.indexOf(text) + text.length);
    for (const box of range.getClientRects()) {
      const beyond = Math.max(room.left - box.left, box.right - room.right, room.top - box.top, box.bottom - room.bottom);
      if (beyond > 1 && box.width > size * 0.7) faults.push(`cut off: ${text}`);
      const seen = meet(shown, box);
      if (seen.right <= seen.left || seen.bottom <= seen.top) continue;
      if (/^[\d.,-]+$/.test(text) && seen.right - seen.left < box.width - 1) faults.push(`number clipped: ${text}`);
      // Text may scroll under a fixed row or column.
      const cell = getComputedStyle(parent.closest("td, th") ?? parent);
      const layer = cell.position === "sticky" && [cell.top, cell.left, cell.right].map((each) => each === "0px").join();
      lines.push({ ...seen, node, text, size, layer });
    }
  }
  lines.sort((a, b) => a.top - b.top);
  lines.forEach((a, index) => {
    for (let later = index + 1; lines[later]?.top < a.bottom; later += 1) {
      const b = lines[later], both = meet(a, b);
      if (a.node !== b.node && a.layer === b.layer && both.right - both.left > 1.5 && both.bottom - both.top > 0.25 * a.size) {
        faults.push(`overlap: ${a.text} | ${b.text}`);
      }
    }
  });
  if (document.documentElement.scrollWidth > page.right) faults.push("the page scrolls sideways");
  return faults;
}
