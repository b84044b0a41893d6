// Runs Prolog, one request at a time, and tells the page what it prints and what it waits for.
importScripts("swipl/swipl-web.js");

const MOST_OUTPUT = 100_000; // characters from one request; more would freeze the page
const offered = new Map();
let room = 0, printed = [], flushed = 0, isStopping = false, answer = null;

self.composed = (text) => String(text).normalize(); // for unicode.pl

function flush() {
  if (printed.length) postMessage({ printed });
  [printed, flushed] = [[], Date.now()];
}

function print(text, stream) {
  if (room <= 0) return;
  const kept = text.slice(0, room), last = printed.at(-1);
  if (last?.stream === stream) last.text += kept;
  else printed.push({ stream, text: kept });
  room -= text.length;
  if (room <= 0) printed.push({ stream: "stderr", text: "\n… The rest of the output is left out.\n" });
  if (room <= 0 || Date.now() - flushed > 100) flush();
}

async function start() {
  const [swipl, sources] = await Promise.all([
    SWIPL({ arguments: ["-q"], locateFile: (name) => `swipl/${name}`, on_output: print }),
    fetch("sources.json").then((response) => response.json()),
  ]);
  for (const [path, text] of Object.entries(sources)) {
    swipl.FS.mkdirTree(`/prolog/${path}`.replace(/\/[^/]*$/, ""));
    swipl.FS.writeFile(`/prolog/${path}`, text);
  }
  self.window = self; // where Prolog looks for what it calls in JavaScript
  self.confirm = () => false; // to its offer to correct a query
  swipl.FS.chdir("/tmp");
  room = MOST_OUTPUT;
  swipl.prolog.call("asserta(user:file_search_path(library, '/prolog')), use_module(library(browser), [])");
  return swipl;
}

// A file that a query has written, as save/1 does, can be downloaded.
function offerFiles(FS) {
  for (const name of FS.readdir(".")) {
    const { mode, mtime } = FS.stat(name);
    if (!FS.isFile(mode) || offered.get(name) === Number(mtime)) continue;
    offered.set(name, Number(mtime));
    postMessage({ file: new File([FS.readFile(name)], name) });
  }
}

async function serve({ prolog, FS }, { text, ...request }) {
  [room, isStopping] = [MOST_OUTPUT, false];
  if (request.file) FS.writeFile(request.file, text);
  let reply = null, step = prolog.call("browser:serve", { async: true });
  while (step.yield !== undefined) {
    const wanted = step.yield;
    prolog.flush_output();
    flush();
    if (wanted === "request") {
      step = step.resume(request);
    } else if (wanted === "beat") {
      await new Promise((resume) => setTimeout(resume));
      step = step.resume(isStopping ? "abort" : "true");
    } else if (wanted === "more" || wanted === "line") {
      postMessage({ wanted });
      step = step.resume(await new Promise((resolve) => { answer = resolve; }));
    } else if (wanted === "builtin") { // such as sleep/1
      step = await new Promise(step.resume);
    } else {
      reply = JSON.parse(JSON.stringify(wanted));
      step = step.resume("true");
    }
  }
  if (request.file) FS.unlink(request.file);
  prolog.flush_output();
  flush();
  offerFiles(FS);
  postMessage({ reply: reply ?? { error: isStopping ? "Stopped." : step.message ?? "Prolog gave no answer." } });
}

const started = start();
started.catch(() => postMessage({ unloaded: true }));
onunhandledrejection = (event) => { // how Prolog tells that its data file is missing
  event.preventDefault();
  postMessage({ unloaded: true });
};
onmessage = ({ data }) => {
  if (data.request) started.then((swipl) => serve(swipl, data.request).catch((error) => postMessage({ crashed: error.message ?? "it has ended" })), () => {});
  if (data.stop) isStopping = true;
  answer?.(data.stop ? { $error: "abort" } : data.answer);
  answer = null;
};
