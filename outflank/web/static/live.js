"use strict";
// The live boards: all of them, or one for a projector. boards.py writes the messages.
const live = { base: element("live").dataset.base, showsOne: "showsOne" in element("live").dataset, stream: null, message: null, idleSince: null };
const RESULT_MILLISECONDS = 3000;

// A table's games follow each other at one place, so the address names the place.
const chosenPlace = () => Math.max(1, Math.trunc(new URLSearchParams(location.search).get("board")) || 1) - 1;

function drawnTile(game, place) {
  const [whole, ...cells] = game.parts.map((part) => live.message.parts[part]);
  const board = made("div", "", "board");
  drawBoard(board, { whole, cells });
  const frame = made(live.showsOne ? "div" : "a", "", "frame");
  if (!live.showsOne) frame.href = `${live.base}/projector?board=${place + 1}`;
  frame.setAttribute("aria-label", live.showsOne ? "Board" : `Show game ${game.number} alone`);
  frame.append(board);
  const facts = made("div", "", "facts");
  game.sides.forEach((side, number) => {
    const line = drawnPlayer(side.name, number, game.sides.length, whole, game.hasColors);
    line.title = side.name;
    line.classList.toggle("to-move", side.toMove);
    line.append(made("span", side.clock, "clock"));
    facts.append(line);
    if (live.showsOne) facts.append(made("p", side.thoughts, "thoughts note"));
    if (live.showsOne && side.reasoning) facts.append(made("p", side.reasoning, "reasoning"));
  });
  const caption = made("p", "", "caption");
  if (game.result) caption.append(Object.assign(made("a", `Game ${game.number}: ${game.result}`), { href: `${live.base}/games/${game.number}`, title: game.reason }));
  else caption.append(`Game ${game.number}${game.move ? `, move ${game.move}: ${game.lastMove}` : ""}${game.inPlay || live.message.running ? "" : " (called off)"}`);
  facts.append(caption);
  const tile = made("div", "", "tile");
  tile.append(frame, facts);
  return tile;
}

function shownPlaces() {
  const places = live.message?.boards.map((_, place) => place) ?? [];
  return live.showsOne && places.length ? [chosenPlace() % places.length] : places;
}

// A table has no more games near the end of a round, so the projector moves on to one that has.
function leaveAnIdleBoard() {
  const { boards } = live.message;
  const busy = boards.findIndex((game) => game.inPlay);
  if (busy < 0 || boards[shownPlaces()[0]].inPlay) return void (live.idleSince = null);
  live.idleSince ??= performance.now();
  if (performance.now() - live.idleSince > RESULT_MILLISECONDS) history.replaceState(null, "", `?board=${busy + 1}`);
}

function drawLive() {
  if (live.showsOne) leaveAnIdleBoard();
  const { boards, running, live: inPlay } = live.message;
  const places = shownPlaces();
  const tiles = places.map((place) => drawnTile(boards[place], place));
  // In place, or a click would be lost whenever a move came between its press and its release.
  morphChildren(element("boards"), tiles);
  element("boards").style.setProperty("--across", Math.ceil(Math.sqrt(2 * places.length)));
  const more = !live.showsOne && inPlay > boards.length ? ` These are ${boards.length} of ${inPlay} games in play.` : "";
  const idle = boards.length ? "" : "No game is being played. The boards will appear here when one is.";
  element("live-note").textContent = running && boards.length && !live.showsOne ? `Choose a board to see it alone.${more}` : idle;
  if (live.showsOne) element("previous-board").hidden = element("next-board").hidden = boards.length < 2;
}

// A browser allows a site only a few connections, so a hidden tab gives its own up.
function connect() {
  if (document.hidden) return live.stream?.close();
  if (live.stream && live.stream.readyState !== EventSource.CLOSED) return;
  live.stream = new EventSource(`${live.base}/stream`);
  live.stream.onmessage = ({ data }) => {
    live.message = JSON.parse(data);
    cancelAnimationFrame(live.drawing);
    live.drawing = requestAnimationFrame(drawLive);
  };
  live.stream.onerror = () => {
    element("live-note").textContent = "The boards are not arriving. They will go on by themselves.";
  };
}

function stepPlace(by) {
  const count = live.message?.boards.length;
  if (!count) return;
  history.replaceState(null, "", `?board=${((chosenPlace() + by + count) % count) + 1}`);
  live.idleSince = null;
  drawLive();
}

if (live.showsOne) {
  element("previous-board").onclick = () => stepPlace(-1);
  element("next-board").onclick = () => stepPlace(1);
  element("full-screen").hidden = !document.fullscreenEnabled;
  element("full-screen").onclick = () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen());
  document.addEventListener("keydown", (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by && !(event.altKey || event.ctrlKey || event.metaKey)) stepPlace(by);
  });
}
// Loading the page again would end its full screen.
document.addEventListener("otherevent", ({ detail: base }) => {
  live.base = element("live").dataset.base = base;
  live.stream?.close();
  connect();
});
document.addEventListener("visibilitychange", connect);
setInterval(connect, 5000); // a stream that was refused does not come back by itself
connect();
