// The report page's own copy of the rules, with which a game needs only its transcript.
function flipped(board, size, square, mover) {
  const found = [];
  for (const down of [-1, 0, 1]) {
    for (const right of [-1, 0, 1]) {
      const run = [];
      let row = Math.floor(square / size) + down, column = (square % size) + right;
      for (; row >= 0 && row < size && column >= 0 && column < size; row += down, column += right) {
        const disc = board[size * row + column];
        if (disc === mover) found.push(...run);
        if (disc === mover || disc === "-") break;
        run.push(size * row + column);
      }
    }
  }
  return found;
}

// The look before the first move and after each one. `usual` has the text and the look of the usual start.
function replayTranscript(setUp, transcript, usual) {
  const position = setUp ?? usual.start;
  const size = usual.look.rows.length;
  const board = [...position.slice(0, size * size)];
  const other = (side) => (side === "X" ? "O" : "X");
  const frame = (move, last) => {
    const cells = board.map((disc, square) => ({
      ...usual.look.pieces.find((piece) => piece.text === disc),
      mark: square === last ? "last" : "",
    }));
    const counts = ["X", "O"].map((side) => board.filter((disc) => disc === side).length);
    return { move, whole: { ...usual.look, rows: size, columns: size, counts }, cells };
  };
  const frames = [frame("", -1)];
  let mover = position.at(-1);
  for (const move of transcript.match(/[a-p]\d+/g) ?? []) {
    const placed = size * (move.slice(1) - 1) + "abcdefghijklmnop".indexOf(move[0]);
    // Transcripts leave passes out, so a move that flips nothing is the other side's.
    if (!flipped(board, size, placed, mover).length) mover = other(mover);
    for (const square of [placed, ...flipped(board, size, placed, mover)]) board[square] = mover;
    frames.push({ ...frame(move, placed), mover: "XO".indexOf(mover) });
    mover = other(mover);
  }
  return frames;
}
