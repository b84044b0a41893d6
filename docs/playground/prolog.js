// The page's side of the worker. Requests take turns, and Stop ends them all.
import { byId, disable, element } from "./dom.js";

const PATIENCE_MILLISECONDS = 1500;
const AFRESH = "Prolog has started afresh, with your last table and program, but without what you did at the prompt.";
let worker, current = null;
const waiting = [], kept = new Map();

function start() {
  const fail = () => restart("Prolog could not be loaded. Is the whole folder on the server?", { keeps: false });
  worker = Object.assign(new Worker("worker.js"), { onerror: fail });
  worker.onmessage = ({ data: { printed, file, wanted, reply, crashed, unloaded } }) => {
    printed?.forEach(({ text, stream }) => current?.print(text, stream));
    if (file) current?.print(element("a", { href: URL.createObjectURL(file), download: file.name }, `Download ${file.name}`), "stdout");
    if (wanted) pause(wanted);
    if (reply) finish(reply);
    if (crashed) restart(`Prolog broke down (${crashed}).`, { keeps: !current?.isReplay });
    if (unloaded) fail();
  };
}

// What made the table, the tree and the program is done again in a new worker, unless that is the trouble.
function restart(reason, { keeps }) {
  const hadState = kept.size > 0, error = keeps && hadState ? `${reason} ${AFRESH}` : reason;
  Object.assign(worker, { onmessage: null, onerror: null }).terminate();
  worker = null;
  if (!keeps) kept.clear();
  waiting.splice(0).forEach(({ resolve }) => resolve({ error }));
  waiting.push(...[...kept.values()].map((request) => ({ request, print() {}, resolve() {}, isReplay: true })));
  finish({ error });
  if (hadState) dispatchEvent(new Event("prologchanged"));
}

function next() {
  if (!current && waiting.length) {
    if (!worker) start();
    current = waiting.shift();
    worker.postMessage({ request: current.request });
  }
  const isBusy = Boolean(current && !current.wanted);
  document.body.setAttribute("aria-busy", isBusy);
  byId("status").textContent = isBusy ? "Working…" : "Ready";
  disable("stop", !current);
}

function finish(reply) {
  const { request, resolve, deadline } = current ?? {};
  clearTimeout(deadline);
  if (!reply.error && ["learn", "consult"].includes(request.verb)) kept.set(request.verb, request);
  current = null;
  resolve?.(reply);
  setTimeout(next); // after whatever the reply leads to, so that the page is not idle in between
}

function pause(wanted) {
  current.wanted = wanted;
  current.onPause?.(wanted);
  if (waiting.length) giveWay();
  next();
}

// A query that waits for the user ends when something else is asked.
function giveWay() {
  if (current?.wanted === "more") answer("continue");
  if (current?.wanted === "line") interrupt();
}

function interrupt() {
  current.wanted = null;
  worker.postMessage({ stop: true });
}

export function answer(text) {
  current.wanted = null;
  worker.postMessage({ answer: text });
  next();
}

// Gives the reply, which has an `error` if it went wrong or was stopped.
export function ask(request, print = () => {}, onPause = null) {
  return new Promise((resolve) => {
    waiting.push({ request, print, onPause, resolve });
    giveWay();
    next();
  });
}

// Prolog heeds this between two calls. Within one long call it cannot, and must be replaced.
export function stop() {
  if (!current) return;
  waiting.splice(0).forEach(({ resolve }) => resolve({ error: "Stopped." }));
  interrupt();
  if (current.isReplay) dispatchEvent(new Event("prologchanged"));
  current.deadline ??= setTimeout(() => restart("Stopped.", { keeps: !current.isReplay }), PATIENCE_MILLISECONDS);
}
