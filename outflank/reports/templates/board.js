"use strict";
// Drawing a frame: `whole` is what holds for the whole board, and `cells` are its cells or its lines of text.
const element = (id) => document.getElementById(id);
const made = (tag, textContent = "", className = "") => Object.assign(document.createElement(tag), { textContent, className });

// frames.py writes each frame as the parts that changed.
function unpacked(changes, parts) {
  const shown = [];
  return changes.map(([move, ...pairs]) => {
    for (let at = 0; at < pairs.length; at += 2) shown[pairs[at]] = parts[pairs[at + 1]];
    return { move, whole: shown[0], cells: shown.slice(1) };
  });
}

function drawnCell(cell, background) {
  const square = made("div", cell.disc ? "" : (cell.text ?? ""), [cell.disc && "disc", cell.mark].filter(Boolean).join(" "));
  square.title = cell.text ?? "";
  square.style.setProperty("--square", cell.background || background || "var(--rule)");
  square.style.color = cell.color || (cell.background || background ? "#000" : "");
  return square;
}

function drawBoard(board, { whole, cells }) {
  board.classList.toggle("grid", !("lines" in whole));
  if ("lines" in whole) return board.replaceChildren(made("pre", cells.slice(0, whole.lines).join("\n")));
  const children = [made("span")];
  for (let column = 0; column < whole.columns; column++) children.push(made("span", whole.column_labels?.[column] ?? ""));
  for (let at = 0; at < whole.rows * whole.columns; at++) {
    if (at % whole.columns === 0) children.push(made("span", whole.row_labels?.[at / whole.columns] ?? ""));
    const square = drawnCell(cells[at], whole.background);
    if (whole.grid) {
      const [row, column] = [Math.floor(at / whole.columns), at % whole.columns];
      const edges = { top: row === 0, bottom: row === whole.rows - 1, left: column === 0, right: column === whole.columns - 1 };
      square.classList.add(...Object.keys(edges).filter((edge) => edges[edge]).map((edge) => `at-${edge}`));
    }
    children.push(square);
  }
  board.classList.toggle("crossings", Boolean(whole.grid));
  board.style.setProperty("--text", Math.max(2, whole.text_width ?? 0));
  board.style.setProperty("--rows", whole.rows);
  board.style.setProperty("--columns", whole.columns);
  board.replaceChildren(...children);
}

const seatName = (seat, hasColors) => (hasColors ? ["Black", "White"][seat] : `Seat ${seat}`);

// A player's piece, name and count.
function drawnPlayer(name, side, players, { counts, pieces, background }, hasColors) {
  const line = made("span", "", "player");
  const color = seatName(side, hasColors);
  if (players > 1) {
    const piece = pieces?.[side] ? drawnCell(pieces[side], background) : made("small", color);
    piece.title = color;
    piece.classList.add("piece");
    line.append(piece);
  }
  line.append(made("span", name, "who"), " ", made("strong", counts?.[side]?.toLocaleString("en") ?? ""));
  return line;
}

// Says why a final margin is not the difference of the counts, if it is not.
function marginNote(note, margin, { counts }) {
  return margin !== null && counts?.length === 2 && counts[0] - counts[1] !== margin ? note : "";
}
