"use strict";
// The page of one game. The move on show is kept in the address.
const moveInAddress = () => new URLSearchParams(location.hash.slice(1)).get("move");
showGame(data.games[0], moveInAddress());
viewer.onMove = () => keepInAddress(`#move=${viewer.move}`);
addEventListener("hashchange", () => showMove(Number(moveInAddress())));
