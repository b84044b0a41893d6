// Without this script the page shows all its steps, one below the other.
const steps = [...document.querySelectorAll("section")];
const [back, menu, next] = ["back", "menu", "next"].map((id) => document.getElementById(id));
const main = document.querySelector("main");
let current = 0;

function show(index) {
  const hadFocus = steps[current].contains(document.activeElement);
  current = Math.max(0, Math.min(steps.length - 1, index));
  steps.forEach((step, place) => { step.hidden = place !== current; });
  menu.selectedIndex = current;
  // A button that was really disabled would lose the focus.
  back.setAttribute("aria-disabled", current === 0);
  next.setAttribute("aria-disabled", current === steps.length - 1);
  history.replaceState(null, "", `#${steps[current].id}`);
  if (hadFocus) main.focus();
  main.scrollTop = 0;
  const boxes = steps[current].querySelectorAll(".rows, .tree");
  boxes.forEach((box) => { box.scrollTo(0, 0); announce(box); });
  const node = steps[current].querySelector(".current");
  if (node) reveal(node, node.closest(".tree"));
  const tested = steps[current].querySelector(".tested");
  if (tested) revealColumn(tested, tested.closest(".rows"));
  boxes.forEach(announce);
}

// The box scrolls just so far that the class, which is fixed, does not cover the tested column.
function revealColumn(heading, box) {
  const [own, fixed] = [heading, heading.parentNode.lastElementChild].map((each) => each.getBoundingClientRect());
  box.scrollLeft += Math.max(0, own.right - fixed.left);
}

// The node goes as low in its box as leaves room for its branches, so that its path shows too.
function reveal(node, box) {
  const [own, branch, frame] = [node, node.parentNode, box].map((each) => each.getBoundingClientRect());
  const margin = 8;
  box.scrollTo(
    own.left + own.width / 2 - frame.left - frame.width / 2,
    Math.min(own.top - frame.top - margin, branch.bottom - frame.bottom + margin));
}

// The step scrolls, and then its rows and its tree, so that the keys alone reach all there is.
function scroll(way, distance) {
  const boxes = [main, ...steps[current].querySelectorAll(".rows, .tree:not(:has(.current))")];
  const focused = boxes.slice(1).filter((box) => box === document.activeElement);
  return [...focused, ...(way > 0 ? boxes : boxes.reverse())].some((box) => {
    const before = box.scrollTop;
    box.scrollTop += way * distance(box);
    return Math.abs(box.scrollTop - before) >= 1;
  });
}

const line = () => 40;
const screenful = (box) => 0.85 * (box.clientHeight - (box === main ? 0 : box.querySelector("thead")?.offsetHeight ?? 0));

// A presenter's clicker sends Page Up and Page Down. They turn the page only at the end of a step.
function page(way) {
  if (scroll(way, screenful) || !steps[current + way]) return;
  show(current + way);
  if (way < 0) main.scrollTop = main.scrollHeight;
}

function showAddressed() {
  show(steps.findIndex((step) => `#${step.id}` === location.hash));
}

const paging = { PageDown: () => page(1), PageUp: () => page(-1) };
const jumping = {
  ArrowRight: () => show(current + 1), ArrowLeft: () => show(current - 1),
  ArrowDown: () => scroll(1, line), ArrowUp: () => scroll(-1, line),
  Home: () => show(0), End: () => show(steps.length - 1),
};

function usesArrows(element) {
  const overflows = element.scrollWidth > element.clientWidth || element.scrollHeight > element.clientHeight;
  return element === menu || (element.matches(".tree, .rows") && overflows);
}

steps.forEach((step, place) => {
  const title = step.querySelector("h2").textContent.replace(/\s+/g, " ");
  menu.add(new Option(`${place + 1} of ${steps.length}: ${title}`));
});
menu.onchange = () => show(menu.selectedIndex);
back.onclick = jumping.ArrowLeft;
next.onclick = jumping.ArrowRight;
addEventListener("hashchange", showAddressed);
addEventListener("keydown", (event) => {
  const isSpace = event.key === " " && !event.target.matches("button, select, summary");
  const action = paging[isSpace ? (event.shiftKey ? "PageUp" : "PageDown") : event.key] ?? (usesArrows(event.target) ? undefined : jumping[event.key]);
  if (action && !(event.altKey || event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    action();
  }
});

document.querySelectorAll(".rows, .tree").forEach(watchScrolling);
document.querySelectorAll("details:not(.winner)").forEach((details) => { details.open = false; });
document.querySelectorAll("nav, .keys").forEach((element) => { element.hidden = false; });
document.body.classList.add("stepping");
showAddressed();
main.focus();
