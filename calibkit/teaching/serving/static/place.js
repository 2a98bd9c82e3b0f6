// A student's predictions, opened answers and place on the page, which a reload keeps.
"use strict";
{
  const page = location.pathname.split("/").pop() || "index.html";

  for (const place of document.querySelectorAll(".prediction")) {
    const prediction = JSON.parse(place.dataset.prediction);
    const name = `prediction:${prediction.id}`;
    const said = make("p", { className: "aside", role: "status" });
    const pick = value => {
      memory.set(name, value);
      said.textContent = value ? `Your prediction: ${value}` : "";
    };
    place.replaceChildren(ballot(prediction, memory.get(name), pick, "Keep"), said);
    const answer = place.nextElementSibling?.closest(".answer");
    if (answer?.previousElementSibling !== place) continue;
    answer.firstElementChild.addEventListener("click", event => {
      if (answer.open || memory.get(name)) return;
      event.preventDefault();
      said.textContent = "Make your own prediction first. A wrong one teaches as much as a right one.";
    });
  }

  const folds = [...document.querySelectorAll("main details")];
  memory.get(`open:${page}`, []).forEach((open, i) => folds[i] && (folds[i].open = open));
  for (const fold of folds) fold.addEventListener("toggle", () => memory.set(`open:${page}`, folds.map(each => each.open)));

  // The place is a block and how far it has scrolled. It is held while explorers and forms arrive above it.
  const blocks = [...document.querySelectorAll("main > *, .answer > *")];
  const place = memory.get(`place:${page}`);
  const revisited = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  let holding = Boolean(place && blocks[place.block] && (revisited || !location.hash));
  history.scrollRestoration = "manual";
  if (holding) history.replaceState(null, "", location.href.split("#")[0]); // or WebKit jumps to the #heading
  let heldAt;
  // Whatever else scrolls the page ends the hold. Until then, the browser must not scroll it by itself.
  function stillHolding() {
    holding &&= heldAt === undefined || Math.abs(scrollY - heldAt) < 2;
    document.documentElement.style.overflowAnchor = holding ? "none" : "";
    return holding;
  }
  addEventListener("scroll", stillHolding);
  new ResizeObserver(() => {
    if (!stillHolding()) return;
    scrollBy(0, blocks[place.block].getBoundingClientRect().top - place.top);
    heldAt = scrollY;
  }).observe(document.body);
  const save = () => {
    const isShown = block => block.offsetHeight && !block.parentElement.closest("details:not([open])");
    const block = blocks.findLastIndex(each => isShown(each) && each.getBoundingClientRect().top <= 0);
    memory.set(`place:${page}`, block < 0 ? null : { block, top: blocks[block].getBoundingClientRect().top });
  };
  addEventListener("pagehide", save);
  document.addEventListener("visibilitychange", () => document.hidden && save());
}
