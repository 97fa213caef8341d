"use strict";
const { names, start, games } = JSON.parse(document.getElementById("data").textContent);
const element = (id) => document.getElementById(id);
const MOST_LISTED = 1000;
const squares = [];
let game = null;

function flipped(board, square, mover) {
  const found = [];
  for (const down of [-1, 0, 1]) {
    for (const right of [-1, 0, 1]) {
      const run = [];
      let row = (square >> 3) + down, column = (square & 7) + right;
      for (; row >= 0 && row < 8 && column >= 0 && column < 8; row += down, column += right) {
        const disc = board[8 * row + column];
        if (disc === mover) found.push(...run);
        if (disc === mover || disc === "-") break;
        run.push(8 * row + column);
      }
    }
  }
  return found;
}

function replayed(position, moves) {
  const board = [...position.slice(0, 64)];
  const other = (side) => (side === "X" ? "O" : "X");
  let mover = position[65], last = -1;
  for (const move of moves) {
    last = 8 * (move[1] - 1) + "abcdefgh".indexOf(move[0]);
    // Transcripts leave passes out, so a move that flips nothing is the other side's.
    if (!flipped(board, last, mover).length) mover = other(mover);
    for (const square of [last, ...flipped(board, last, mover)]) board[square] = mover;
    mover = other(mover);
  }
  return { board, last };
}

function resultOf([, , , result, margin, termination]) {
  if (!result) return "draw";
  const winner = result > 0 ? "Black" : "White";
  return margin === null ? `${winner} wins (${termination})` : `${winner} +${Math.abs(margin)}`;
}

function show(ply) {
  if (!game) return;
  const moves = game[7].match(/../g) ?? [];
  ply = Math.max(0, Math.min(ply, moves.length));
  Object.assign(element("ply"), { max: moves.length, value: ply });
  const { board, last } = replayed(game[6] ?? start, moves.slice(0, ply));
  squares.forEach((square, index) => (square.className = board[index] + (index === last ? " last" : "")));
  const count = (side) => board.filter((disc) => disc === side).length;
  element("players").textContent = `${names[game[1]]} (Black) ${count("X")} : ${count("O")} ${names[game[2]]} (White)`;
  const move = ply ? `Move ${ply} of ${moves.length}: ${moves[ply - 1]}` : "Start";
  element("caption").textContent = ply === moves.length ? `${move}. Result: ${resultOf(game)}` : move;
}

function openGame() {
  game = games[element("game").value];
  show(0);
}

function listGames() {
  const wanted = [element("agent").value, element("opponent").value].filter(Boolean);
  const matching = [...games.keys()].filter((index) =>
    wanted.every((name) => name === names[games[index][1]] || name === names[games[index][2]]),
  );
  const options = matching.slice(0, MOST_LISTED).map((index) => {
    const [number, black, white] = games[index];
    return new Option(`${number}. ${names[black]} - ${names[white]}: ${resultOf(games[index])}`, index);
  });
  element("game").replaceChildren(...options);
  element("game").selectedIndex = 0;
  element("found").textContent = `${options.length} of ${matching.length} games listed. Left and right keys step.`;
  openGame();
}

function drawBoard() {
  const add = (tag, textContent) =>
    element("board").appendChild(Object.assign(document.createElement(tag), { textContent }));
  for (const letter of " abcdefgh") add("span", letter);
  for (let square = 0; square < 64; square++) {
    if (square % 8 === 0) add("span", square / 8 + 1);
    squares.push(add("div", ""));
  }
}

const step = (by) => show(Number(element("ply").value) + by);
for (const id of ["agent", "opponent"]) {
  element(id).append(new Option("Any", ""), ...names.map((name) => new Option(name, name)));
  element(id).onchange = listGames;
}
for (const [id, by] of Object.entries({ first: -64, back: -1, next: 1, last: 64 })) element(id).onclick = () => step(by);
element("ply").oninput = () => step(0);
element("game").onchange = openGame;
element("games").onkeydown = (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!by) return;
  event.preventDefault();
  step(by);
};
element("crosstable").onclick = ({ target }) => {
  if (!target.matches("td[class]")) return;
  element("agent").value = target.parentElement.cells[1].textContent;
  element("opponent").value = target.closest("table").rows[0].cells[target.cellIndex].title;
  listGames();
  element("games").scrollIntoView();
  element("game").focus();
};
drawBoard();
listGames();
