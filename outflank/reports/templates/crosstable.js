"use strict";
// A score leads to its games. Each table is one stop for the Tab key, and the arrows move inside it.
function openEncounter(cell) {
  const agent = cell.parentElement.cells[1].textContent;
  const opponent = cell.closest("table").rows[0].cells[cell.cellIndex].title;
  location.href = element("crosstable").dataset.games + new URLSearchParams({ agent, opponent });
}

function nextScore(cell, down, right) {
  const rows = cell.closest("table").rows;
  let [row, column] = [cell.parentElement.rowIndex, cell.cellIndex];
  do cell = rows[(row += down)]?.cells[(column += right)];
  while (cell && !cell.matches("td[class]"));
  return cell;
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("#crosstable td[class]")) openEncounter(target);
});
document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (!target.closest("#crosstable table") || event.altKey || event.ctrlKey || event.metaKey) return;
  const isScore = target.matches("td[class]");
  if (event.key === "Enter" && isScore) return openEncounter(target);
  const step = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0], Enter: [0, 0] }[event.key];
  if (!step) return;
  event.preventDefault();
  const cell = isScore ? nextScore(target, ...step) : target.querySelector("td[class]");
  if (!cell) return;
  cell.tabIndex = -1;
  cell.focus();
});
