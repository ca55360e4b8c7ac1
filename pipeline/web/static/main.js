// The page: sends the user's actions to the server, one at a time and in order, and draws what comes back.

import { Offline, get, post, upload } from "./api.js";
import { Board } from "./board.js";
import { Editor } from "./editor.js";
import { Gestures } from "./gestures.js";
import { byId, setText, showProblems, showView } from "./panels.js";

const POLL_MS = 150;
const RETRY_MS = 1000;
const OFFLINE = "The server is not answering. Your progress is saved: start hexdive serve again, and this page goes on.";
const KEYS = {
  Backspace: "back", PageUp: "previous", PageDown: "next", F2: "save", F3: "load",
  a: "automation", A: "automation", s: "automate", S: "automate", "?": "help",
};

let view = null;
let remark = ""; // from the page itself; it stands in for the server's notice until the next action
let offline = false;
let queue = Promise.resolve();
let queued = 0;
let timer;

const board = new Board(byId("board"));
const gestures = new Gestures(board, act, say);
const editor = new Editor((added) => enqueue(() => visit(added.id)));

function say(text) {
  remark = text;
  setText("notice", remark || view?.notice || "");
}

function show(next) {
  view = next;
  if (location.hash !== `#${view.id}`) history.replaceState(null, "", `#${view.id}`);
  board.draw(view.diagram, view.board);
  showView(view);
  setText("warning", view.warning);
  say(remark);
}

/** Run `task` after those before it. It gives the view to show. A poll is `silent`: it does not make the page busy. */
function enqueue(task, silent = false) {
  clearTimeout(timer);
  if (!silent) document.body.dataset.busy = true;
  queued += 1;
  queue = queue.then(async () => {
    try {
      const next = await task();
      offline = false;
      if (JSON.stringify(next) !== JSON.stringify(view) || !silent) show(next);
    } catch (error) {
      offline = error instanceof Offline || error.status === 404;
      if (error instanceof Offline) setText("warning", OFFLINE);
      else say(error.message);
    }
    queued -= 1;
    if (queued) return;
    document.body.dataset.busy = false;
    if (offline) timer = setTimeout(() => enqueue(() => visit(location.hash.slice(1))), RETRY_MS);
    else if (view?.waiting) timer = setTimeout(poll, POLL_MS);
  });
}

function poll() {
  if (view) enqueue(() => relisting(get(`problems/${view.id}`)), true);
}

/** The list marks each problem's state, so fetch it again when that changes. */
async function relisting(request) {
  const next = await request;
  if (next.status !== view.status) showProblems((await get("problems")).problems);
  return next;
}

/** Fetch the list afresh, and go to this problem or else to the server's latest. */
async function visit(id) {
  const { problems, latest } = await get("problems");
  showProblems(problems);
  const same = (problem) => problem.id.split("-")[1] === id.split("-")[1] || problem.id.split("-")[0] === id;
  const wanted = problems.find((problem) => problem.id === id) ?? problems.find(same);
  return get(`problems/${wanted?.id ?? latest}`);
}

function act(action, details = {}) {
  remark = "";
  if (view) enqueue(() => relisting(post(`problems/${view.id}`, { action, ...details })));
}

function turnTo(choose) {
  if (!view) return;
  gestures.choose("red");
  enqueue(() => get(`problems/${choose()}`));
}

const LOCAL = {
  previous: () => turnTo(() => view.previous),
  next: () => turnTo(() => view.next),
  open: () => byId("file").click(),
  edit: () => view && editor.open(view.diagram),
  help: () => byId("help").showModal(),
  restart: () => byId("confirm").showModal(),
  "confirm-restart": () => act("restart"),
};

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  const { action, goal, tool, close } = button.dataset;
  if (close !== undefined) button.closest("dialog").close();
  if (action in LOCAL) LOCAL[action]();
  else if (tool !== undefined) gestures.choose(action);
  else if (!button.closest("dialog")) act(action, goal ? { goal: Number(goal) } : {});
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  const action = KEYS[event.key];
  if (event.key === "Escape" && gestures.isArmed) gestures.choose("red");
  else if (event.key === "Escape" && view?.search) act("cancel");
  if (!action) return;
  event.preventDefault();
  if (action in LOCAL) LOCAL[action]();
  else act(action);
});

byId("problems").addEventListener("change", ({ target: { value } }) => turnTo(() => value));

byId("file").addEventListener("change", ({ target }) => {
  const [file] = target.files;
  if (!file) return;
  enqueue(async () => {
    const { id, notes } = await upload(file, { name: file.name }).finally(() => (target.value = ""));
    remark = notes.length ? `Left out ${notes.length}. ${notes[0]}` : "";
    return visit(id);
  });
});

byId("tree").addEventListener("pointerover", ({ target }) => {
  board.point(target.closest(".row")?.dataset.at.split(" ").filter(Boolean) ?? []);
});
byId("tree").addEventListener("pointerleave", () => board.point([]));
window.addEventListener("focus", poll); // another tab may have moved on
window.addEventListener("hashchange", () => enqueue(() => visit(location.hash.slice(1))));

enqueue(() => visit(location.hash.slice(1)));
