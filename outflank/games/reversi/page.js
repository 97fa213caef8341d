// The report page's own copy of the rules, with which a game needs only its transcript.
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

// The look before the first move and after each one. `usual` has the text and the look of the usual start.
function replayTranscript(setUp, transcript, usual) {
  const position = setUp ?? usual.start;
  const board = [...position.slice(0, 64)];
  const other = (side) => (side === "X" ? "O" : "X");
  const frame = (move, last) => {
    const cells = board.map((disc, square) => ({
      ...usual.look.pieces.find((piece) => piece.text === disc),
      mark: square === last ? "last" : "",
    }));
    const counts = ["X", "O"].map((side) => board.filter((disc) => disc === side).length);
    return { move, whole: { ...usual.look, rows: 8, columns: 8, counts }, cells };
  };
  const frames = [frame("", -1)];
  let mover = position[65];
  for (const move of transcript.match(/../g) ?? []) {
    const placed = 8 * (move[1] - 1) + "abcdefgh".indexOf(move[0]);
    // Transcripts leave passes out, so a move that flips nothing is the other side's.
    if (!flipped(board, placed, mover).length) mover = other(mover);
    for (const square of [placed, ...flipped(board, placed, mover)]) board[square] = mover;
    frames.push({ ...frame(move, placed), mover: "XO".indexOf(mover) });
    mover = other(mover);
  }
  return frames;
}
