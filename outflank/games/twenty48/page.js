// The report page's own copy of the rules, with which a game needs only its transcript.
function slide(tiles, move) {
  let points = 0;
  for (let line = 0; line < 4; line++) {
    const cells = [0, 1, 2, 3].map((at) => [line + 4 * at, 4 * line + at, 4 * line + 3 - at, line + 12 - 4 * at][move]);
    const waiting = cells.map((cell) => tiles[cell]).filter(Boolean);
    for (const cell of cells) {
      tiles[cell] = waiting.shift() ?? 0;
      if (tiles[cell] === waiting[0]) {
        tiles[cell] += waiting.shift();
        points += tiles[cell];
      }
    }
  }
  return points;
}

// The look before the first slide, and after each slide and its new tile. transcript.py describes the bytes.
function replayTranscript(setUp, transcript) {
  const tiles = [...(setUp ?? "0".repeat(16))].map((rank) => (1 << parseInt(rank, 36)) & ~1);
  const { cells, moveNames } = twenty48();
  let score = 0;
  const frame = (move) => ({
    move,
    whole: { rows: 4, columns: 4, counts: [score], text_width: 5 },
    cells: tiles.map((tile) => cells[tile] ?? { text: String(tile) }),
  });
  const frames = [frame("")];
  for (const character of atob(transcript)) {
    const byte = character.charCodeAt(0);
    const moves = byte < 128 ? [byte >> 5, 4 + (byte & 31)] : [byte - 128];
    for (const move of moves) {
      if (move < 4) score += slide(tiles, move);
      else tiles[(move - 4) >> 1] = move & 1 ? 4 : 2;
    }
    if (moves[0] < 4) frames.push(frame(moves.map((move) => moveNames[move]).join(" ")));
    else frames[0] = frame("");
  }
  return frames;
}
