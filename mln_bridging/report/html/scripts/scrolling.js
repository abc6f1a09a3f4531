// Keeping the reader's place: the chosen anaphor stays in view, and each view remembers its scroll.

const scrollPositions = new Map(JSON.parse(stored("sessionStorage", location.pathname) ?? "[]"));

function keepPlace(hash) {
  scrollPositions.set(hash, scrollY);
  stored("sessionStorage", location.pathname, JSON.stringify([...scrollPositions].slice(-200)));
}

/** Marks one of the buttons as chosen. Tab stops only at that one, and arrow keys reach the rest. */
function markCurrent(buttons, place) {
  const hadFocus = buttons.includes(document.activeElement);
  buttons.forEach((button, at) => {
    button.ariaCurrent = at === place ? "true" : null;
    button.tabIndex = at === Math.max(place, 0) ? 0 : -1;
  });
  if (hadFocus) buttons[place]?.focus({ preventScroll: true });
}

const chosenButton = () => document.querySelector("#view [aria-current]");

/** Scrolls to the chosen anaphor, unless it already shows between the bars and the panel. */
function revealChosen() {
  const chosen = chosenButton()?.getBoundingClientRect();
  if (!chosen) return;
  const bars = [...document.querySelectorAll("#bar, .toolbar")];
  const ceiling = largest([0, ...bars.map((bar) => bar.getBoundingClientRect().bottom)]);
  const panel = document.querySelector(".panel").getBoundingClientRect();
  const isCovered = panel.height > 0 && panel.left < chosen.right;
  const floor = isCovered ? innerHeight - panel.height : innerHeight;
  if (chosen.top < ceiling || chosen.bottom > floor) {
    scrollBy(0, (chosen.top + chosen.bottom - Math.min(ceiling, floor) - floor) / 2);
  }
}

/** Scrolls as the step from one page to the next asks. A page is { hash, view, state }. */
function restorePlace(before, after) {
  const changed = (...names) => !before || names.some((name) => before.state[name] !== after.state[name]);
  const isOtherView = before?.view !== after.view;
  const isOtherList = !changed("model") && JSON.stringify(before?.state.filters) !== JSON.stringify(after.state.filters);
  if (isOtherView && scrollPositions.has(after.hash)) {
    scrollTo(0, scrollPositions.get(after.hash));
  } else if (isOtherView || isOtherList || (changed("doc") && !after.state.anaphor)) {
    scrollTo(0, Math.min(scrollY, document.querySelector("header").offsetHeight));
  }
  if (!before && scrollPositions.has(after.hash)) return;
  const hasMoved = isOtherView || isOtherList || changed("anaphor", "model", "rival", "isPanelOpen");
  if (after.state.anaphor && hasMoved) revealChosen();
}
