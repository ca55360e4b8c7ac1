// The replay viewer. It draws the frames that viewer.py describes, and knows no rule of either game.

const root = document.getElementById("viewer");
const part = (name) => root.querySelector(`.${name}`);
const grouped = (number) => BigInt(number).toLocaleString("en-US");

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

// A stage takes a game, sets the scene, and returns the function that draws a frame.

const HUES = { 2: 208, 3: 38, 5: 135, 7: 350, 11: 272, 13: 172, 17: 60, 19: 315, 23: 16, 29: 95 };
const ARROWS = { up: "↑", right: "→", down: "↓", left: "←" };
const RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹";

function bands(factors) {
  const stops = factors.map(([prime], place) => {
    const hue = HUES[prime] ?? Number((BigInt(prime) * 137n) % 360n);
    const shade = prime in HUES ? "82% 76%" : "50% 68%";
    return `hsl(${hue} ${shade}) ${(100 * place) / factors.length}% ${(100 * (place + 1)) / factors.length}%`;
  });
  return stops.length ? `linear-gradient(135deg, ${stops})` : "";
}

function product(factors) {
  if (factors.length === 1 && factors[0][1] === 1) return "";
  const raised = (power) => (power > 1 ? [...String(power)].map((digit) => RAISED[digit]).join("") : "");
  return factors.map(([prime, power]) => prime + raised(power)).join("·\u200b");
}

function diveStage({ tiles, frames }) {
  const last = frames.length - 1;
  const top = Number(frames[last][2]) || 1;
  const point = (move) => `${((1000 * move) / (last || 1)).toFixed(1)} ${(98 - (96 * frames[move][2]) / top).toFixed(1)}`;
  const stride = Math.ceil(frames.length / 1000);
  const points = Array.from({ length: Math.floor(last / stride) + 1 }, (_, index) => point(index * stride));
  const curveTo = (move) => `M${points.slice(0, Math.floor(move / stride) + 1).join(" ")} ${point(move)}`;
  part("whole").setAttribute("d", curveTo(last));
  part("top").textContent = `0 to ${grouped(frames[last][2])}`;

  function paint(box, tile) {
    const [text, factors] = tiles[tile];
    box.style.backgroundImage = bands(factors);
    box.style.setProperty("--digits", text.length);
    box.replaceChildren(element("b", "", text), element("small", "", product(factors)));
    return box;
  }

  return (move) => {
    const [board, seeds, score, direction, spawned] = frames[move];
    const before = frames[Math.max(move - 1, 0)];
    [...part("tiles").children].forEach((box, cell) => {
      paint(box, board[cell]).classList.toggle("fresh", cell === spawned);
    });
    part("tiles").ariaLabel = `The board, row by row: ${board.map((tile) => tiles[tile][0] || "empty").join(", ")}`;
    part("seeds").replaceChildren(
      ...seeds.map((seed) => paint(element("span", before[1].includes(seed) ? "seed" : "seed fresh"), seed)),
    );
    const gain = BigInt(score) - BigInt(before[2]);
    part("score").textContent = grouped(score);
    part("gain").textContent = gain ? `+${grouped(gain)}` : "";
    part("direction").textContent = direction ? `${ARROWS[direction]} ${direction}` : "start";
    part("past").setAttribute("d", `${curveTo(move)}V100H0z`);
    part("now").setAttribute("d", `M${point(move)}h0`);
  };
}

function cachexStage({ n, frames, red, blue, ending, message }) {
  part("table").replaceChildren(root.querySelector(`template[data-size="${n}"]`).content.cloneNode(true));
  const cells = [...root.querySelectorAll(".table .cell")];
  const colours = { r: "red", b: "blue" };
  part("red-name").textContent = red;
  part("blue-name").textContent = blue;
  part("message").textContent = message;
  const list = part("turns");
  const items = frames.slice(1).map((frame, index) => {
    const item = element("li", frame.colour, frame.text);
    item.addEventListener("click", () => seek(index + 1));
    return item;
  });
  list.replaceChildren(...items);

  return (turn) => {
    const frame = frames[turn];
    const over = turn === frames.length - 1;
    cells.forEach((cell, index) => {
      const marks = ["placed", "captured", "stolen", "chain"].filter((mark) => frame[mark].includes(index));
      const stone = colours[frame.stones[index]];
      const gone = !stone && marks.length ? `was-${colours[frames[turn - 1].stones[index]]}` : "";
      cell.setAttribute("class", ["cell", stone, gone, ...marks].filter(Boolean).join(" "));
    });
    part("turn").textContent = over ? ending : frame.text;
    part("message").hidden = !(over && message);
    items.forEach((item, index) => item.classList.toggle("current", index + 1 === turn));
    list.scrollTop = (items[turn - 1]?.offsetTop ?? 0) - list.clientHeight / 2;
  };
}

// The player.

const [games, scrub, speed] = ["games", "scrub", "speed"].map(part);
const playButton = root.querySelector('[data-action="play"]');
const ICONS = { Play: playButton.querySelector("path").getAttribute("d"), Pause: "M3 2h4v12H3zM9 2h4v12H9z" };
let draw = () => {};
let at = 0;
let last = 0;
let timer = null;

function show(frame) {
  at = Math.max(0, Math.min(frame, last));
  scrub.value = at;
  part("count").textContent = `${grouped(at)} / ${grouped(last)}`;
  draw(at);
}

function setPlaying(playing) {
  clearInterval(timer);
  timer = null;
  if (playing) {
    // By the clock, so that a speed above the screen's rate skips frames and is still true.
    const [from, since] = [at, performance.now()];
    timer = setInterval(() => {
      const due = from + Math.floor(((performance.now() - since) * speed.value) / 1000);
      if (due > at) show(due);
      if (at === last) setPlaying(false);
    }, 20);
  }
  const label = playing ? "Pause" : "Play";
  Object.assign(playButton, { ariaLabel: label, title: `${label} (Space)` });
  playButton.querySelector("path").setAttribute("d", ICONS[label]);
}

function seek(frame) {
  setPlaying(false);
  show(frame);
}

function changeSpeed(by) {
  speed.selectedIndex = Math.max(0, Math.min(speed.selectedIndex + by, speed.length - 1));
  setPlaying(timer !== null);
}

const actions = {
  first: () => seek(0),
  last: () => seek(last),
  back: (event) => seek(at - (event.shiftKey ? 10 : 1)),
  forward: (event) => seek(at + (event.shiftKey ? 10 : 1)),
  faster: () => changeSpeed(1),
  slower: () => changeSpeed(-1),
  play() {
    if (timer === null && at === last) show(0);
    setPlaying(timer === null);
  },
};
const KEYS = {
  " ": "play", ArrowLeft: "back", ArrowRight: "forward", Home: "first", End: "last", "+": "faster", "=": "faster", "-": "slower",
};

async function load() {
  const option = games.selectedOptions[0];
  setPlaying(false);
  root.ariaBusy = "true";
  const bytes = Uint8Array.from(atob(option.dataset.game), (letter) => letter.charCodeAt(0));
  const game = await new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
  if (!option.selected) return; // another was chosen meanwhile
  draw = { dive: diveStage, cachex: cachexStage }[root.dataset.game](game);
  scrub.max = last = game.frames.length - 1;
  seek(0);
  root.ariaBusy = "false";
}

games.addEventListener("change", load);
speed.addEventListener("change", () => changeSpeed(0));
scrub.addEventListener("input", () => seek(scrub.valueAsNumber));
for (const button of root.querySelectorAll("[data-action]")) {
  button.addEventListener("click", (event) => {
    actions[button.dataset.action](event);
    if (event.detail) root.focus({ preventScroll: true }); // after a mouse click, Space should play, not click again
  });
}
for (const type of ["pointerdown", "pointermove"]) {
  part("curve")?.addEventListener(type, (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    if (event.buttons) seek(Math.round((last * (event.clientX - box.left)) / box.width));
  });
}
for (const link of document.querySelectorAll("[data-watch]")) {
  link.addEventListener("click", async (event) => {
    event.preventDefault();
    games.value = link.dataset.watch;
    root.scrollIntoView({ block: "nearest" });
    root.focus({ preventScroll: true });
    await load();
    setPlaying(true);
  });
}
// In a report the keys also scroll the page, so they are ours only while the viewer has the focus.
("alone" in root.dataset ? document : root).addEventListener("keydown", (event) => {
  const taken = event.key === " " && event.target.matches("button, select");
  if (taken || !(event.key in KEYS) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  actions[KEYS[event.key]](event);
});

if ("DecompressionStream" in window) {
  part("trouble").hidden = true;
  await load();
}
