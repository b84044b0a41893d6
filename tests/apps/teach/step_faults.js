// Goes through a lesson by Next, and gives what is wrong on each step.
(faultsIn) => {
  const within = (inner, outer) => {
    const [a, b] = [inner, outer].map((each) => each.getBoundingClientRect());
    return a.top >= b.top - 1 && a.bottom <= b.bottom + 1 && a.left >= b.left - 1 && a.right <= b.right + 1;
  };
  const main = document.querySelector("main"), next = document.getElementById("next");
  return [...document.querySelectorAll("section")].flatMap((step) => {
    const faults = step.hidden ? ["not reached by Next"] : [], node = step.querySelector(".current");
    if (!within(next, document.body) || document.body.offsetHeight > innerHeight) faults.push("Next is out of reach");
    if (node && !(within(node, node.closest(".tree")) && within(node, main))) faults.push("the node is cut");
    if (node && !within(step.querySelector(".verdict"), main)) faults.push("the verdict is out of view");
    const winner = step.querySelector(".bars .winner");
    if (winner && innerWidth > 1000 && !within(winner, main)) faults.push("the winner is out of view");
    const rows = step.querySelector(".rows");
    if (rows && ![...rows.querySelectorAll("th:last-child")].some((each) => within(each, rows))) faults.push("the class is out of view");
    const edge = node?.previousElementSibling?.getBoundingClientRect(), ring = node?.getBoundingClientRect();
    if (edge && Math.max(ring.top - edge.bottom, ring.left - edge.right) < 0.27 * parseFloat(getComputedStyle(node).fontSize)) faults.push("the ring covers its label");
    step.querySelectorAll("details").forEach((details) => { details.open = true; });
    faults.push(...faultsIn(step));
    if (main.scrollWidth > main.clientWidth) faults.push("the step scrolls sideways");
    next.click();
    return faults.map((fault) => `${step.id}: ${fault}`);
  }).concat(faultsIn(document.querySelector("header")));
}
