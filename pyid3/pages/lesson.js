// Without this script the page shows all its steps, one below the other.
const steps = [...document.querySelectorAll("section")];
const [back, menu, next] = ["back", "menu", "next"].map((id) => document.getElementById(id));
let current = 0;

function show(index) {
  current = Math.max(0, Math.min(steps.length - 1, index));
  steps.forEach((step, place) => { step.hidden = place !== current; });
  menu.selectedIndex = current;
  back.disabled = current === 0;
  next.disabled = current === steps.length - 1;
  history.replaceState(null, "", `#${steps[current].id}`);
  scrollTo(0, 0);
  const node = steps[current].querySelector(".current");
  node?.closest(".tree").scrollTo(0, node.getBoundingClientRect().top - innerHeight / 2);
  // In a wide table, bring the tested column out from under the class.
  const tested = steps[current].querySelector(".tested");
  const right = tested?.parentNode.lastElementChild.getBoundingClientRect().left;
  tested?.closest(".rows").scrollBy(tested.getBoundingClientRect().right - right, 0);
}

function showAddressed() {
  show(steps.findIndex((step) => `#${step.id}` === location.hash));
}

steps.forEach((step, place) => {
  const title = step.querySelector("h2").textContent.replace(/\s+/g, " ");
  menu.add(new Option(`${place + 1} of ${steps.length}: ${title}`));
});
menu.onchange = () => { show(menu.selectedIndex); menu.blur(); };
back.onclick = () => show(current - 1);
next.onclick = () => show(current + 1);
addEventListener("hashchange", showAddressed);
addEventListener("keydown", (event) => {
  // A presenter's clicker sends Page Up and Page Down.
  const target = {
    ArrowRight: current + 1, PageDown: current + 1, ArrowLeft: current - 1, PageUp: current - 1,
    Home: 0, End: steps.length - 1,
  }[event.key];
  if (target !== undefined && !(event.altKey || event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    show(target);
  }
});
addEventListener("beforeprint", () => {
  document.querySelectorAll("details").forEach((details) => { details.open = true; });
});
document.querySelectorAll("details:not(.winner)").forEach((details) => { details.open = false; });
document.querySelectorAll("nav, .keys").forEach((element) => { element.hidden = false; });
document.body.classList.add("stepping");
showAddressed();
