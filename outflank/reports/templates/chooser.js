"use strict";
// Choosing among the games that a self-contained page holds. The choice is kept in the address, after "#games?".
const GAMES_ON_A_PAGE = 500;
const filterLists = [...element("filters").querySelectorAll("select")];
let matching = [];
let firstListed = 0;

function admits(game, { agent, opponent, result }) {
  const names = namesIn(game);
  if ([agent, opponent].some((name) => name && !names.includes(name))) return false;
  const isDecisive = names.length > 1 && game.places.filter((place) => place === 1).length === 1;
  const own = game.places.filter((_, seat) => names[seat] === agent);
  const hasLost = own.some((place) => place > 1);
  const tests = {
    win: isDecisive && own.includes(1),
    loss: hasLost,
    draw: !isDecisive && !hasLost,
    black: isDecisive && game.places[0] === 1,
    white: isDecisive && game.places[1] === 1,
    forfeit: "forfeit" in game && (hasLost || !agent || names.length === 1),
  };
  return !result || tests[result];
}

const chosenFilters = () => Object.fromEntries(filterLists.filter((list) => list.value).map((list) => [list.id, list.value]));

function listGames(chosen, move) {
  firstListed = chosen - (chosen % GAMES_ON_A_PAGE);
  const listed = matching.slice(firstListed, firstListed + GAMES_ON_A_PAGE);
  element("game").replaceChildren(...listed.map((game) => new Option(`${game.number}. ${namesIn(game).join(" - ")}: ${resultOf(game)}`)));
  element("game").selectedIndex = chosen - firstListed;
  element("game").hidden = !listed.length;
  element("earlier").hidden = element("later").hidden = matching.length <= GAMES_ON_A_PAGE;
  element("earlier").disabled = !firstListed;
  element("later").disabled = firstListed + GAMES_ON_A_PAGE >= matching.length;
  const { agent, result } = chosenFilters();
  const nothing = !agent && ["win", "loss"].includes(result) ? "Choose an agent, to say whose results you mean." : "No game matches.";
  const count = (number) => number.toLocaleString("en");
  element("found").textContent = listed.length ? `Games ${count(firstListed + 1)} to ${count(firstListed + listed.length)} of ${count(matching.length)}.` : nothing;
  showGame(matching[chosen], move);
}

function applyFilters(number, move) {
  const filters = chosenFilters();
  matching = data.games.filter((game) => admits(game, filters));
  listGames(Math.max(0, matching.findIndex((game) => game.number === number)), move);
}

function rememberChoice() {
  const place = viewer.game ? { game: viewer.game.number, move: viewer.move } : {};
  keepInAddress(`#games?${new URLSearchParams({ ...chosenFilters(), ...place })}`);
}

function followAddress() {
  if (!location.hash.startsWith("#games?")) return;
  const asked = new URLSearchParams(location.hash.slice("#games?".length));
  for (const list of filterLists) list.value = asked.get(list.id) ?? "";
  applyFilters(Number(asked.get("game")), asked.get("move"));
  element("games").scrollIntoView();
  element("game").focus({ preventScroll: true });
}

element("filters").onchange = () => {
  applyFilters();
  rememberChoice();
};
element("game").onchange = () => showGame(matching[firstListed + element("game").selectedIndex]);
element("earlier").onclick = () => listGames(firstListed - GAMES_ON_A_PAGE);
element("later").onclick = () => listGames(firstListed + GAMES_ON_A_PAGE);
applyFilters();
viewer.onMove = rememberChoice;
addEventListener("hashchange", followAddress);
followAddress();
