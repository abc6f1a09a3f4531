// The tabs, the choice of models, and the keys.

const record = document.getElementById("record");
const recordView = () => ({ element: record, show() {} });

// A view is { element, show(state) }. It may have needs(state), the models whose details it reads,
// and step(state, by), the anaphor that comes next. `compared` is how many models it shows.
const VIEWS = [
  IS_JUDGED && { name: "results", make: resultsView, compared: 2 },
  { name: "documents", make: documentsView, compared: 1 },
  IS_JUDGED && { name: "errors", make: errorsView, compared: 1 },
  IS_JUDGED && MODELS.length > 1 && { name: "disagreements", make: disagreementsView, compared: 2 },
  { name: "weights", make: weightsView, compared: 1 },
  { name: IS_JUDGED ? "tables" : "record", make: recordView, compared: 0 },
].filter(Boolean);

const tabs = region("div.tabs", (current) =>
  VIEWS.map(({ name }) => {
    const click = () => go({ ...NO_FILTERS, view: name });
    return html("button", { id: `tab-${name}`, "aria-current": name === current.name && "page", click }, capitalised(name));
  }),
);

const pair = region("div.controls", (compared, model, rival) => {
  const options = (models) => models.map(({ name }) => [name, name]);
  const chooseModel = (name) => go({ model: name, rival: name === rival.name ? model.name : rival.name, cause: null });
  const rivals = MODELS.filter((each) => each !== model);
  return rival && [
    compared > 0 && chooser("Model", options(MODELS), model.name, chooseModel),
    compared > 1 && chooser("Against", options(rivals), rival.name, (name) => go({ rival: name })),
  ];
});

const viewOf = (state) => VIEWS.find((entry) => entry.name === state.view) ?? VIEWS[0];

async function render() {
  const hash = location.hash;
  const state = currentState();
  const entry = viewOf(state);
  entry.view ??= entry.make();
  await Promise.all((entry.view.needs?.(state) ?? []).map(unpack));
  if (hash !== location.hash) return;

  const focused = document.activeElement;
  pair.show(entry.compared, state.model, state.rival);
  if (tabs.show(entry)) {
    fill(document.getElementById("view"), entry.view.element);
    scrollTo(0, Math.min(scrollY, document.querySelector("header").offsetHeight));
  }
  entry.view.show(state);
  if (!focused.isConnected) {
    // The focus stays on a control that was built again, and otherwise goes to the chosen anaphor.
    const heir = document.getElementById(focused.id) ?? document.querySelector("#view [aria-current]");
    heir?.focus({ preventScroll: true });
  }
}

function stepByKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input[type=search], select")) return;
  const arrows = event.target.matches(".badge, .entry") && { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };
  const by = { j: 1, k: -1, ...arrows }[event.key];
  const state = currentState();
  const { view } = viewOf(state);
  if (!by || !view?.step) return;
  event.preventDefault();
  const next = view.step(state, by);
  if (next) go(placeOf(next), { replace: true });
}

record.remove();
fill(document.getElementById("tabs"), tabs);
fill(document.getElementById("pair"), pair);
addEventListener("hashchange", render);
addEventListener("keydown", stepByKey);
render();
