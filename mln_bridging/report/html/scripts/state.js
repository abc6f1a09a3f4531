// What is in view. It lives in the address, so that Back works and a reload keeps the place.

const FILTERS = ["side", "cause", "distance", "siblings", "genre", "relation", "search"];
const NO_FILTERS = Object.fromEntries(FILTERS.map((name) => [name, null]));

const address = () => new URLSearchParams(location.hash.slice(1));

/** Changes what is in view. A null takes a setting back to its default. */
function go(changes, { replace = false } = {}) {
  const settings = address();
  for (const [name, value] of Object.entries(changes)) {
    if (value === null || value === "") settings.delete(name);
    else settings.set(name, value);
  }
  const target = `${location.href.split("#")[0]}#${settings}`;
  if (replace) location.replace(target);
  else location.assign(target);
}

const placeOf = (anaphor) => ({ document: anaphor.text.name, anaphor: anaphor.mention.index });

/** The best model and the next, or in an ablation the base and the variant that differs most. */
function defaultPair() {
  if (!IS_ABLATION) return MODELS.toSorted((a, b) => b.score - a.score);
  const [base, ...variants] = MODELS;
  const effect = (variant) => Math.abs(variant.score - base.score);
  return [base, ...variants.sort((a, b) => effect(b) - effect(a))];
}

function currentState() {
  const settings = address();
  const named = (things, name) => things.find((thing) => thing.name === settings.get(name));
  const model = named(MODELS, "model") ?? defaultPair()[0];
  const rival = [named(MODELS, "rival"), ...defaultPair()].find((each) => each && each !== model);
  const text = named(TEXTS, "document") ?? ANAPHORS[0]?.text ?? TEXTS[0];
  return {
    view: settings.get("view"),
    model,
    rival,
    text,
    anaphor: text?.anaphors.find((each) => `${each.mention.index}` === settings.get("anaphor")),
    drawsAll: (settings.get("links") ?? (IS_JUDGED ? "one" : "all")) === "all",
    filters: Object.fromEntries(FILTERS.map((name) => [name, settings.get(name) ?? ""])),
  };
}

/** A button that reads like a link and goes to another view. */
function jump(changes, attributes, ...children) {
  return html("button.jump", { click: () => go(changes), ...attributes }, children);
}

function searchField(placeholder) {
  const input = html("input", {
    id: "search",
    type: "search",
    placeholder,
    input: () => go({ search: input.value }, { replace: true }),
  });
  const field = html("span.field.wide", html("label", { for: "search" }, "Search"), input);
  // The address lags behind someone who is typing.
  field.show = (text) => input === document.activeElement || (input.value = text);
  return field;
}

/** Whether the text holds every word of the search, in any case. */
function matches(text, search) {
  const folded = text.toLowerCase().normalize();
  return search.toLowerCase().normalize().split(/\s+/).every((word) => folded.includes(word));
}
