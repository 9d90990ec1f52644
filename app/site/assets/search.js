// The search of a published site, whose page has everything that can be found.

const STEP = 200;
const box = document.querySelector("[name=q]");
const more = document.getElementById("more");
let limit = STEP;

// The page has a Steam account as [U:1:n].
function canonical(word) {
  const old = word.match(/^steam_[0-5]:([01]):(\d{1,10})$/);
  if (old) return `[u:1:${2 * old[2] + Number(old[1])}]`;
  return /^7656\d{13}$/.test(word) ? `[u:1:${BigInt(word) - 76561197960265728n}]` : word;
}

function show() {
  const words = box.value.toLowerCase().split(/\s+/).filter(Boolean).map(canonical);
  const counts = [...document.querySelectorAll(".found")].map((section) => {
    let count = 0;
    for (const item of section.querySelectorAll("[data-words]")) {
      item.hidden = !words.length || !words.every((word) => item.dataset.words.includes(word)) || ++count > limit;
    }
    section.hidden = !count;
    return count;
  });
  document.getElementById("nothing").hidden = counts.some(Boolean);
  more.hidden = counts.every((count) => count <= limit);
}

box.value = new URLSearchParams(location.search).get("q") ?? "";
box.addEventListener("input", show);
more.addEventListener("click", () => {
  limit += STEP;
  show();
});
show();
