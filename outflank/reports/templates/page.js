"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const { names, players, games } = data;
const element = (id) => document.getElementById(id);
const MOST_LISTED = 1000;
let game = null;
// For the start and each move: the move's name, what holds for the whole board, and its cells or lines of text.
let frames = [];

function unpacked(changes) {
  const shown = [];
  return changes.map(([move, ...pairs]) => {
    for (let at = 0; at < pairs.length; at += 2) shown[pairs[at]] = data.parts[pairs[at + 1]];
    return { move, whole: shown[0], cells: shown.slice(1) };
  });
}

function resultOf([, , , result, margin, termination]) {
  if (players === 1) return termination === "normal" ? `score ${margin}` : `score ${margin} (${termination})`;
  if (!result) return "draw";
  const winner = result > 0 ? "Black" : "White";
  return margin === null ? `${winner} wins (${termination})` : `${winner} +${Math.abs(margin)}`;
}

const made = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });

function drawnCell(cell, background) {
  const square = made("div", cell.disc ? "" : (cell.text ?? ""));
  square.className = [cell.disc && "disc", cell.mark].filter(Boolean).join(" ");
  square.title = cell.text ?? "";
  square.style.setProperty("--square", cell.background || background || "var(--rule)");
  square.style.color = cell.color || (cell.background || background ? "#000" : "");
  return square;
}

function drawBoard({ whole, cells }) {
  const board = element("board");
  board.className = "lines" in whole ? "" : "grid";
  if ("lines" in whole) return board.replaceChildren(made("pre", cells.slice(0, whole.lines).join("\n")));
  const children = [made("span", "")];
  for (let column = 0; column < whole.columns; column++) children.push(made("span", whole.column_labels?.[column] ?? ""));
  for (let at = 0; at < whole.rows * whole.columns; at++) {
    if (at % whole.columns === 0) children.push(made("span", whole.row_labels?.[at / whole.columns] ?? ""));
    children.push(drawnCell(cells[at], whole.background));
  }
  board.style.setProperty("--text", Math.max(3, whole.text_width ?? 0));
  board.style.setProperty("--rows", whole.rows);
  board.style.setProperty("--columns", whole.columns);
  board.replaceChildren(...children);
}

function playersLine({ counts, pieces }) {
  const [black, white] = ["Black", "White"].map((color, side) => {
    const piece = data.frames && pieces?.[side]?.text;
    return `${names[game[1 + side]]} (${piece ? `${color}, ${piece}` : color})`;
  });
  if (players === 1) return [names[game[1]], ...(counts ?? [])].join(" ");
  return counts?.length === 2 ? `${black} ${counts[0]} : ${counts[1]} ${white}` : `${black} against ${white}`;
}

function show(ply) {
  if (!game) return;
  const length = frames.length - 1;
  ply = Math.max(0, Math.min(ply, length));
  Object.assign(element("ply"), { max: length, value: ply });
  drawBoard(frames[ply]);
  element("players").textContent = playersLine(frames[ply].whole);
  const move = ply ? `Move ${ply} of ${length}: ${frames[ply].move}` : "Start";
  element("caption").textContent = ply === length ? `${move}. Result: ${resultOf(game)}` : move;
}

function openGame() {
  const index = element("game").value;
  game = games[index];
  if (game) frames = data.frames ? unpacked(data.frames[index]) : replayTranscript(game[6], game[7], data);
  show(0);
}

function listGames() {
  const wanted = [element("agent").value, element("opponent").value].filter(Boolean);
  const matching = [...games.keys()].filter((index) =>
    wanted.every((name) => name === names[games[index][1]] || name === names[games[index][2]]),
  );
  const options = matching.slice(0, MOST_LISTED).map((index) => {
    const [number, black, white] = games[index];
    const sides = players === 1 ? names[black] : `${names[black]} - ${names[white]}`;
    return new Option(`${number}. ${sides}: ${resultOf(games[index])}`, index);
  });
  element("game").replaceChildren(...options);
  element("game").selectedIndex = 0;
  element("found").textContent = `${options.length} of ${matching.length} games listed. Left and right keys step.`;
  openGame();
}

const step = (by) => show(Number(element("ply").value) + by);
for (const id of ["agent", "opponent"]) {
  element(id).append(new Option("Any", ""), ...names.map((name) => new Option(name, name)));
  element(id).onchange = listGames;
}
for (const [id, by] of Object.entries({ first: -Infinity, back: -1, next: 1, last: Infinity })) element(id).onclick = () => step(by);
element("ply").oninput = () => step(0);
element("game").onchange = openGame;
element("games").onkeydown = (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!by) return;
  event.preventDefault();
  step(by);
};
function showEncounter({ target }) {
  if (!target.matches("td[class]")) return;
  element("agent").value = target.parentElement.cells[1].textContent;
  element("opponent").value = target.closest("table").rows[0].cells[target.cellIndex].title;
  listGames();
  element("games").scrollIntoView();
  element("game").focus();
}
element("crosstable")?.addEventListener("click", showEncounter);
listGames();
