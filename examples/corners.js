// Takes the legal square that lies furthest from the centre.
//   outflank match "exec:node examples/corners.js" random
const readline = require("node:readline");

function isLegal(board, square, me) {
  const at = (row, column) => (row >= 0 && row < 8 && column >= 0 && column < 8 ? board[8 * row + column] : "-");
  const brackets = (down, right) => {
    let steps = 1;
    const next = () => at((square >> 3) + steps * down, (square & 7) + steps * right);
    while (next() !== "-" && next() !== me) steps++;
    return steps > 1 && next() === me;
  };
  return board[square] === "-" && [-1, 0, 1].some((down) => [-1, 0, 1].some((right) => brackets(down, right)));
}

const distance = (square) => Math.hypot((square >> 3) - 3.5, (square & 7) - 3.5);

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const [board, me] = line.split(" ");
  const legal = [...Array(64).keys()].filter((square) => isLegal(board, square, me));
  const [best] = legal.sort((one, other) => distance(other) - distance(one));
  console.log("abcdefgh"[best & 7] + ((best >> 3) + 1));
});
