// Talks to the server, one action at a time.
import { byId } from "./dom.js";

let queue = Promise.resolve();
let waiting = 0;
let surprises = 0;

// The page showed something that was no longer so.
export class OutOfDate extends Error {}

// Each action waits for the one before, so keys that are typed ahead act on the right row.
// Those that were typed at a page that proves to be out of date are dropped.
export function inTurn(action) {
  const before = surprises;
  waiting += 1;
  document.body.ariaBusy = true;
  queue = queue.then(() => before === surprises && action()).catch(report).finally(() => {
    waiting -= 1;
    document.body.ariaBusy = waiting > 0;
  });
}

export function whenIdle(action) {
  if (waiting === 0) queue = queue.then(action).catch(report);
  return queue;
}

export function tell(message) {
  byId("error").hidden = !message;
  if (byId("error").textContent !== message) byId("error").textContent = message;
}

function report(error) {
  if (error instanceof OutOfDate) surprises += 1;
  tell(error.message);
}

export async function request(path, search, body) {
  const headers = { "Content-Type": "application/json" };
  const post = body && { method: "POST", headers, body: JSON.stringify(body) };
  const response = await fetch(`${path}?${search}`, post).catch(() => {
    throw new Error("pyid3 browse does not answer. If it was stopped, start it again: your marks are kept.");
  });
  if (response.ok) return response;
  if (response.status === 403) throw new Error(await response.text());
  const { error } = await response.json();
  throw response.status === 409 ? new OutOfDate(error) : new Error(error);
}
