// Accuracy by distance, siblings, genre and relation, for two models among the rest.

const SUBSET_SCORE = RECOGNISES ? "recall of full resolution" : "accuracy";
const BREAKDOWNS = new Map([
  ["distance", "distance to the antecedent, in sentences"],
  ["siblings", "whether another anaphor shares the antecedent"],
  ["genre", "genre"],
  ["relation", "relation"],
]);

/** The names of a breakdown's groups; none if the corpus does not tell them apart. */
function groupNames(kind) {
  const names = MODELS[0].by[kind].map(([name]) => name);
  return names.length === 1 && names[0] === "unknown" ? [] : names;
}

function breakdownCards(model, rival) {
  const kinds = [...BREAKDOWNS.keys()].filter((kind) => groupNames(kind).length);
  const shares = MODELS.flatMap((each) => Object.values(each.by).flat()).map(([, group]) => group.accuracy);
  const scale = scaleOver([0, ...shares], 4);
  const others = MODELS.filter((each) => each !== model && each !== rival);
  const keys = () =>
    legend(dotKey(model.name), rival && dotKey(rival.name, false), others.length > 0 && strokeKey("other models"));

  const row = (kind, name, at) => {
    const share = (each) => each.by[kind][at][1].accuracy;
    const errors = { ...WHOLE_LIST, view: "errors", [kind]: name };
    return html(
      "tr",
      rowName(linkButton(errors, { title: "Read the errors in this group" }, name)),
      html("td.number.quiet", whole(model.by[kind][at][1].total)),
      plotCell(
        scale,
        others.map((other) => stroke(scale, share(other), `${other.name}: ${percent(share(other))}`)),
        rival && [range(scale, [share(rival), share(model)], "gap"), dot(scale, share(rival), false)],
        dot(scale, share(model)),
      ),
      html("td.number.strong", percent(share(model))),
      rival && numberCell(percent(share(rival))),
    );
  };
  const header = (kind) => [
    column(capitalised(kind)),
    numberColumn("n"),
    axisColumn(scale),
    numberColumn(dotKey(screenReaderText(model.name))),
    rival && numberColumn(dotKey(screenReaderText(rival.name), false)),
  ];
  return kinds.map((kind) =>
    card(
      `${capitalised(SUBSET_SCORE)} by ${BREAKDOWNS.get(kind)}`,
      keys(),
      table("forest.compact", header(kind), groupNames(kind).map((name, at) => row(kind, name, at))),
    ),
  );
}
