// Opens figures larger, and fits formulas and tables to a narrow screen.

function openLarger(image) {
  const dialog = document.createElement("dialog");
  const close = document.createElement("button");
  const copy = new Image();
  dialog.className = "larger";
  close.textContent = "Close";
  copy.src = image.src;
  copy.alt = image.alt;
  dialog.append(close, copy);
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

function makeOpenable(image) {
  const link = document.createElement("a");
  link.href = image.src;
  link.className = "opens-larger";
  link.title = "Open larger";
  link.addEventListener("click", (event) => {
    event.preventDefault();
    openLarger(image);
  });
  image.replaceWith(link);
  link.append(image);
}

function fitFormula(formula) {
  formula.style.fontSize = "";
  const share = formula.clientWidth / formula.scrollWidth;
  if (share < 1) formula.style.fontSize = `${Math.floor(share * 96)}%`;
}

// A table that is too wide is set tighter. If that is not enough, each row becomes a card.
function fitTable(table) {
  const headings = [...(table.tHead?.rows ?? [])].map((row) =>
    [...row.cells].flatMap((cell) => Array(cell.colSpan).fill(cell.textContent.trim())),
  );
  const names = (headings[0] ?? []).map((_, i) => headings.map((row) => row[i]).join(" ").trim());
  for (const row of table.tBodies[0]?.rows ?? []) {
    const spanned = names.length - row.cells.length; // by a label in a row above
    [...row.cells].forEach((cell, i) => (cell.dataset.column = names[spanned + i] ?? ""));
  }
  table.classList.remove("tight", "cards");
  const isTooWide = () => table.scrollWidth > table.parentElement.clientWidth + 1;
  if (isTooWide()) table.classList.add("tight");
  if (isTooWide()) table.classList.replace("tight", "cards");
}

// Fits again when a formula is typeset, a dropdown opens or the screen turns.
function keepFitted(element, box, fit) {
  const refit = () => requestAnimationFrame(() => fit(element));
  new ResizeObserver(refit).observe(box);
}

document.addEventListener("DOMContentLoaded", () => {
  const all = (selector) => document.querySelectorAll(`article ${selector}`);
  all(":is(figure, .cell_output) > img").forEach(makeOpenable);
  all("div.math").forEach((formula) => keepFitted(formula, formula, fitFormula));
  all("table").forEach((table) => keepFitted(table, table, fitTable));
});
