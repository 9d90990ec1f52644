for (const button of document.querySelectorAll("th button")) {
  button.addEventListener("click", () => {
    const heading = button.parentElement;
    const body = heading.closest("table").tBodies[0];
    const numeric = heading.classList.contains("number");
    const first = numeric ? "descending" : "ascending";
    const order = heading.ariaSort === first ? (numeric ? "ascending" : "descending") : first;
    const text = (row) => row.cells[heading.cellIndex].textContent.trim();
    const compare = (a, b) => (numeric ? Number(text(a)) - Number(text(b)) : text(a).localeCompare(text(b)));
    body.append(...[...body.rows].sort((a, b) => (order === "ascending" ? compare(a, b) : compare(b, a))));
    for (const each of heading.parentElement.cells) each.ariaSort = each === heading ? order : null;
  });
}
