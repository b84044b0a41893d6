// The Prolog prompt: its log, its history, and the answers that a query waits for.
import { byId, element } from "./dom.js";
import { answer, ask } from "./prolog.js";

const MOST_ENTRIES = 50;
const log = byId("log"), field = byId("query"), history = [];
let place = 0, draft = "", unanswered = 0, wanted = null, write = null;

// The buttons stay while the next answer is sought, so that they keep the focus.
function setWanted(what) {
  wanted = what;
  if (what !== "more" && document.activeElement.matches("#more, #enough")) field.focus();
  byId("more").hidden = byId("enough").hidden = what !== "more";
  byId("sign").textContent = what === "line" ? "Answer" : "?-";
}

function reply(text, echo) {
  write(echo, "typed");
  wanted = null;
  answer(text);
}

export async function run(query) {
  if (history.at(-1) !== query) history.push(query);
  place = history.length;
  const entry = element("pre", {}, element("b", {}, `?- ${query}\n`));
  const print = (text, stream) => {
    entry.append(element("span", { class: stream }, text));
    log.scrollTop = log.scrollHeight;
  };
  log.append(entry);
  if (log.children.length > MOST_ENTRIES) log.firstElementChild.remove();
  print("", "stdout");
  unanswered += 1;
  const { error } = await ask({ query }, print, (what) => { write = print; setWanted(what); });
  unanswered -= 1;
  if (error) print(`\n${error}\n`, "stderr");
  setWanted(null);
  if (unanswered === 0) dispatchEvent(new Event("prologchanged"));
}

function submit() {
  const text = field.value.trim();
  field.value = "";
  if (wanted === "line") reply(text, `${text}\n`);
  else if (wanted === "more" && text === ";") reply("redo", ";");
  else if (wanted === "more" && (text === "" || text === ".")) reply("continue", ".");
  else if (text) run(text);
}

function recall(step) {
  if (place === history.length) draft = field.value;
  place = Math.min(Math.max(place + step, 0), history.length);
  field.value = history[place] ?? draft;
}

field.addEventListener("keydown", (event) => {
  const { key, shiftKey, isComposing } = event, { value, selectionStart: caret } = field;
  if (key === "Enter" && !shiftKey && !isComposing) submit();
  else if (key === "ArrowUp" && !value.slice(0, caret).includes("\n")) recall(-1);
  else if (key === "ArrowDown" && !value.slice(caret).includes("\n")) recall(1);
  else if (wanted === "more" && value === "" && (key === ";" || key === " ")) reply("redo", ";");
  else return;
  event.preventDefault();
});

byId("send").onclick = submit;
byId("earlier").onclick = () => recall(-1);
byId("more").onclick = () => wanted === "more" && reply("redo", ";");
byId("enough").onclick = () => wanted === "more" && reply("continue", ".");
