// Draws the games that viewer.py describes, on a copy of their diagram's drawing.

function shape(tag, attributes, text = "") {
  const made = document.createElementNS(part("table").firstChild.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return Object.assign(made, { textContent: text });
}

function stage({ card, turns, ending }) {
  const board = document.querySelector(`#${card} > .board`).cloneNode(true);
  const marks = board.querySelector(".marks");
  part("table").replaceChildren(board);
  const stones = turns.map(([x, y, side], index) => {
    const stone = shape("g", { class: `played ${side}`, transform: `translate(${x} ${y})` });
    stone.append(shape("circle", { r: 10.5 }), shape("text", {}, index + 1));
    return stone;
  });
  const plain = board.classList.contains("whole"); // Black and White have no colour to show
  const markTurn = listTurns(turns.map(([, , side, text]) => ({ colour: plain ? "" : side, text })));

  function draw(turn) {
    marks.replaceChildren(...stones.slice(0, turn));
    part("turn").textContent = turn === turns.length ? ending : (turns[turn - 1]?.[3] ?? "The start");
    markTurn(turn);
  }
  return { last: turns.length, draw };
}
