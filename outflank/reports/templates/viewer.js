"use strict";
// Stepping through one game. viewer.py writes the data.
const data = JSON.parse(element("data").textContent);
const viewer = { game: null, frames: [], move: 0, thinking: new Map(), onMove: () => {} };

const namesIn = (game) => game.sides.map((side) => data.names[side]);
const resultOf = (game) => data.words[game.words].replace(/[\x01-\x10]/g, (mark) => namesIn(game)[mark.charCodeAt(0) - 1]);

function shape(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

// Agents score in their own units, so each has a plot. A won game can be worth far more than any estimate, and is cut off.
function scorePlot(name, side, rows) {
  const sizes = rows.map(([, , score]) => Math.abs(score)).sort((a, b) => a - b);
  const limit = Math.min(sizes.at(-1), 8 * sizes[sizes.length >> 1]) || sizes.at(-1) || 1;
  const length = viewer.frames.length - 1;
  const points = rows.map(([move, , score]) => `${move},${-Math.max(-1, Math.min(score / limit, 1))}`);
  const plot = shape("svg", { viewBox: `0 -1.05 ${length} 2.1`, preserveAspectRatio: "none", role: "img", "aria-label": `Scores of ${name}` });
  plot.append(
    shape("line", { class: "grid", x2: length }),
    shape("polyline", { class: `series${side + 1}`, points: points.join(" ") }),
    shape("line", { class: "now", y1: -2, y2: 2 }),
  );
  plot.onclick = (event) => {
    const box = plot.getBoundingClientRect();
    showMove(Math.round((length * (event.clientX - box.left)) / box.width));
  };
  const range = Number(limit.toPrecision(3)).toLocaleString("en");
  const figure = made("figure");
  figure.append(made("figcaption", `Scores by move, as ${name} saw its own prospects (from -${range} to +${range})`, "note"), plot);
  return figure;
}

function thoughtsAt(move) {
  const [, , score = null, depth = null, nodes = null] = viewer.thinking.get(move) ?? [];
  const said = [
    score !== null && `score ${score > 0 ? "+" : ""}${Number(score.toFixed(2))}`,
    depth !== null && `depth ${depth}`,
    nodes !== null && `${nodes.toLocaleString("en")} nodes`,
  ].filter(Boolean);
  return said.length ? ` (${said.join(", ")})` : "";
}

function showMove(wanted) {
  const { game, frames } = viewer;
  if (!game) return;
  const length = frames.length - 1;
  const move = (viewer.move = Math.max(0, Math.min(Math.trunc(wanted) || 0, length)));
  Object.assign(element("ply"), { max: length, value: move });
  drawBoard(element("board"), frames[move]);
  element("players").replaceChildren(...namesIn(game).map((name, side) => drawnPlayer(name, side, game.sides.length, frames[move].whole, data.hasColors)));
  element("caption").textContent = move ? `Move ${move} of ${length}${frames[move].move && ": "}${frames[move].move}${thoughtsAt(move)}` : "Start";
  const mover = frames[move].mover ?? parseInt(game.movers?.[move], 16);
  const color = game.sides.length > 1 && frames[move].move && mover >= 0 && seatName(mover, data.hasColors);
  element("mover").textContent = color ? `${namesIn(game)[mover]} made this move, as ${color}.` : "";
  const reasoning = viewer.thinking.get(move)?.[5] ?? "";
  Object.assign(element("reasoning"), { hidden: !reasoning, textContent: reasoning });
  for (const line of element("scores").querySelectorAll(".now")) for (const end of ["x1", "x2"]) line.setAttribute(end, move);
  viewer.onMove();
}

// Lists the game's views, and returns the seat of the chosen one, or -1 for the view of everything.
function chosenSeat(game) {
  const list = element("view");
  const chosen = game.views ? Math.max(0, list.selectedIndex) : 0;
  const seats = game.views ? namesIn(game).map((name, seat) => new Option(`What seat ${seat} saw (${name})`)) : [];
  list.replaceChildren(new Option("Everything"), ...seats);
  Object.assign(list, { selectedIndex: chosen, hidden: !game.views });
  return chosen - 1;
}

// Without a move, a forfeited game opens where it ended. Without a game, the viewer is hidden.
function showGame(game, move) {
  viewer.game = game;
  element("viewer").hidden = !game;
  if (!game) return element("board").replaceChildren();
  const seat = chosenSeat(game);
  const frames = game.views?.[seat] ?? game.frames;
  viewer.frames = frames ? unpacked(frames, data.parts) : replayTranscript(game.start, game.moves, data);
  const thinking = (game.thinking ?? []).filter(([, player]) => seat < 0 || player === seat);
  viewer.thinking = new Map(thinking.map((row) => [row[0], row]));
  const note = marginNote(data.marginNote, game.margin, viewer.frames.at(-1).whole);
  element("outcome").replaceChildren(`${resultOf(game)}.`, made("small", note, "note"));
  Object.assign(element("reason"), { hidden: !game.forfeit, textContent: game.forfeit ? `Reason: ${game.forfeit}` : "" });
  element("scores").replaceChildren(...namesIn(game).flatMap((name, side) => {
    const rows = thinking.filter(([, player, score]) => player === side && score !== null);
    return rows.length > 1 ? [scorePlot(name, side, rows)] : [];
  }));
  showMove(move ?? ("forfeit" in game ? Infinity : 0));
}

function keepInAddress(hash) {
  try {
    history.replaceState(null, "", hash);
  } catch {
    // Safari refuses more than a few changes a second, as when a key is held down.
  }
}

for (const [id, by] of Object.entries({ first: -Infinity, back: -1, next: 1, last: Infinity })) {
  element(id).onclick = () => showMove(viewer.move + by);
}
element("view").onchange = () => showGame(viewer.game, viewer.move);
element("ply").oninput = () => showMove(Number(element("ply").value));
document.addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const isForTheBrowser = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  if (!by || isForTheBrowser || event.target.closest(".scrolls, .filters, input")) return;
  event.preventDefault();
  showMove(viewer.move + by);
});
