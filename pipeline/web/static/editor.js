// The diagram editor. The drawing and the text mirror each other, by way of the server's reader and writer.

import { Offline, post, upload } from "./api.js";
import { Board, coordinates } from "./board.js";
import { byId, setText } from "./panels.js";

const MOST_SIDE = 64;

export class Editor {
  #board = new Board(byId("sketch"));
  #cells = new Map();
  #brush = ".";
  #stroke = null; // the symbol being painted while a mouse button is down
  #forms = Promise.resolve(null); // the server's answer for the latest change; null if that is no diagram

  /** `onProblem` is given the server's answer once the diagram is in the list of problems. */
  constructor(onProblem) {
    const { svg } = this.#board;
    svg.addEventListener("pointerdown", (event) => {
      this.#stroke = event.button === 2 ? "" : this.#brush;
      this.#paint(this.#board.under(event), this.#stroke);
    });
    svg.addEventListener("pointermove", (event) => {
      if (event.buttons && this.#stroke !== null) this.#paint(this.#board.under(event), this.#stroke);
    });
    svg.addEventListener("click", (event) => this.#paint(this.#board.nameOf(event.target), this.#brush));
    svg.addEventListener("contextmenu", (event) => event.preventDefault());
    window.addEventListener("pointerup", () => (this.#stroke = null));
    for (const id of ["rows", "columns", "top", "bottom"]) byId(id).addEventListener("change", () => this.#drawn());
    byId("sketch-title").addEventListener("input", () => this.#drawn());
    byId("sketch-text").addEventListener("input", () => this.#ask({ text: byId("sketch-text").value }));
    byId("editor").addEventListener("close", () => byId("editor").open || this.#board.clear());
    byId("editor").addEventListener("click", (event) => {
      const button = event.target.closest("button");
      if (button) this.#press(button, onProblem).catch((error) => this.#complain(error));
    });
  }

  /** A drawing that was left unfinished is still there, if the editor is opened on the same diagram again. */
  open(diagram) {
    byId("editor").showModal();
    if (this.origin === JSON.stringify(diagram)) return this.#draw();
    this.origin = JSON.stringify(diagram);
    this.#adopt(diagram);
    this.#drawn();
  }

  async #press(button, onProblem) {
    const { action, brush } = button.dataset;
    if (brush !== undefined) {
      this.#brush = brush;
      for (const other of button.parentElement.children) other.setAttribute("aria-pressed", other === button);
    } else if (action === "fill" || action === "clear") {
      for (const name of this.#places()) this.#cells.set(name, action === "fill" ? this.#cells.get(name) || "." : "");
      this.#drawn();
    } else if (action !== "close-editor") {
      const forms = await this.#forms;
      if (!forms) return;
      if (action === "export-hdg") download(`${forms.name}.hdg`, forms.hdg, "text/plain");
      if (action === "export-svg") download(`${forms.name}.svg`, forms.svg, "image/svg+xml");
      if (action !== "prove") return;
      onProblem(await upload(byId("sketch-text").value, { name: "drawn.hdg", keep: 1 }));
      byId("editor").close();
    }
  }

  #places() {
    const [rows, columns] = ["rows", "columns"].map((id) => {
      byId(id).value = Math.min(Math.max(Math.round(byId(id).value) || 1, 1), MOST_SIDE);
      return Number(byId(id).value);
    });
    return Array.from({ length: rows * columns }, (_, i) => `${Math.floor(i / columns)},${i % columns}`);
  }

  /** Lay a diagram on the grid, with a spare place on every side. */
  #adopt({ cells, top, bottom, title }) {
    const places = Object.keys(cells).map(coordinates);
    const [rows, columns] = [0, 1].map((axis) => Math.max(...places.map((place) => place[axis])) + 1);
    const spare = Math.max(rows, columns) + 2 <= MOST_SIDE ? 1 : 0;
    this.#cells = new Map(places.map(([r, c]) => [`${r + spare},${c + spare}`, cells[`${r},${c}`]]));
    byId("rows").value = rows + 2 * spare;
    byId("columns").value = columns + 2 * spare;
    byId("top").checked = top;
    byId("bottom").checked = bottom;
    byId("sketch-title").value = title;
  }

  #paint(name, symbol) {
    if (!this.#board.cells.has(name) || (this.#cells.get(name) ?? "") === symbol) return;
    this.#cells.set(name, symbol);
    this.#drawn();
  }

  #draw() {
    const cells = Object.fromEntries(this.#places().map((name) => [name, this.#cells.get(name) ?? ""]));
    const diagram = { cells, top: byId("top").checked, bottom: byId("bottom").checked };
    if (byId("editor").open) this.#board.draw(diagram);
    return diagram;
  }

  #drawn() {
    const { cells, top, bottom } = this.#draw();
    const present = Object.fromEntries(Object.entries(cells).filter(([, symbol]) => symbol));
    this.#ask({ cells: present, top, bottom, title: byId("sketch-title").value });
  }

  #ask(sketch) {
    const asked = post("sketch", sketch)
      .then((forms) => {
        if (forms.fault) throw new Error(forms.fault);
        if (asked === this.#forms) this.#mirror(sketch, forms);
        return forms;
      })
      .catch((error) => {
        if (asked === this.#forms) this.#complain(error);
        return null;
      });
    this.#forms = asked;
  }

  #mirror(sketch, forms) {
    if ("text" in sketch) {
      this.#adopt(forms.diagram);
      this.#draw();
    } else {
      byId("sketch-text").value = forms.hdg;
    }
    const empty = Object.values(forms.diagram.cells).filter((symbol) => symbol === ".").length;
    byId("sketch-message").className = "";
    setText("sketch-message", forms.count > 1 ? `The first of ${forms.count} diagrams.` : `Empty cells: ${empty}`);
  }

  #complain(error) {
    const text = error instanceof Offline ? "the server is not answering" : error.message;
    byId("sketch-message").className = "fault";
    setText("sketch-message", `${text[0].toUpperCase()}${text.slice(1)}.`);
  }
}

function download(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
