// Lists of anaphors to filter and search: one model's errors, and two models' disagreements.

const ROWS_AT_A_TIME = 100;

function errorsView() {
  const hasTypes = MODELS.some((model) => model.relations);
  return listView({
    filter: "cause",
    models: ({ model }) => [model],
    title: ([model]) => `Errors of ${model.name}`,
    kinds: () => occurringCauses().map((cause) => [cause, capitalised(cause)]),
    unscored: hasTypes ? [[WRONG_TYPES, `Also: ${WRONG_TYPES}`]] : [],
    kindOf: (anaphor, [model]) => (hasWrongTypes(anaphor, model) ? WRONG_TYPES : anaphor.answers.get(model)?.verdict),
    overall: () => "",
  });
}

function disagreementsView() {
  return listView({
    filter: "side",
    models: ({ model, rival }) => [model, rival],
    title: ([model, rival]) => `${model.name} against ${rival.name}`,
    kinds: ([model, rival]) => [
      ["model", `Only ${model.name} is right`],
      ["rival", `Only ${rival.name} is right`],
      ...(RECOGNISES ? [["false-model", `False anaphor of ${model.name} only`]] : []),
      ...(RECOGNISES ? [["false-rival", `False anaphor of ${rival.name} only`]] : []),
    ],
    unscored: [["neither", "Also: both wrong, differently"]],
    kindOf(anaphor, models) {
      const [first, second] = models.map((model) => (anaphor.gold ? isRight(anaphor, model) : anaphor.answers.has(model)));
      const [one, other] = models.map((model) => chosenMention(anaphor, model)?.entity);
      if (anaphor.gold && !first && !second && one !== other) return "neither";
      return first === second ? null : `${anaphor.gold ? "" : "false-"}${first ? "model" : "rival"}`;
    },
    overall([model, rival]) {
      const test = comparison(model, rival);
      const lead = `On the whole corpus, the difference in ${SCORE_NAME} is`;
      if (!test) return `${lead} ${points(model.score - rival.score)} points.`;
      return (
        `${lead} ${points(test.change)} points (${between(test.interval, points)}), which is ` +
        `${isSignificant(test) ? "" : "not "}significant (Holm ${pStatement(test.p_document_holm)}).`
      );
    },
  });
}

/** `list` says which anaphors are listed, and the kinds into which they fall. `unscored` kinds change no score. */
function listView(list) {
  const search = searchField("search", "Whole words", { anaphor: null });
  const groupFilters = [...BREAKDOWNS.keys()].map((kind) => {
    const values = filterValues(kind).map((name) => [name, name]);
    const field = dropDown(capitalised(kind), (name) => go({ [kind]: name, anaphor: null }));
    return { kind, field, options: values.length ? [["", "any"], ...values] : [] };
  });
  const [heading, kindButtons, rows] = ["div", "div.kinds", "div"].map((tag) => html(tag));
  const status = html("p.note", { role: "status" });
  const toolbar = html("div.toolbar", kindButtons, html("div.controls", groupFilters.map(({ field }) => field), search));
  const panel = explanationPanel((anaphor, isListed, ...models) => {
    if (!anaphor) return note("Choose an anaphor to see why it got its antecedent.");
    const inDocument = linkButton({ view: "documents", ...placeOf(anaphor) }, {}, "Show in the document");
    return explanation(anaphor, models, inDocument, !isListed && note("This anaphor is not in the list."));
  });
  let [listed, listedFor, lastChosen] = [[], null, null];

  function refill(models, filters) {
    const kinds = list.kinds(models);
    const wanted = filters[list.filter];
    const isOfKind = (anaphor, kind) => list.kindOf(anaphor, models) === kind;
    const subset = subsetOf(models, filters);
    const found = subset.filter((anaphor) => kinds.some(([kind]) => isOfKind(anaphor, kind)));
    listed = wanted ? subset.filter((anaphor) => isOfKind(anaphor, wanted)) : found;
    const button = ([kind, name], at) => {
      const count = kind ? subset.filter((anaphor) => isOfKind(anaphor, kind)).length : found.length;
      const click = () => go({ [list.filter]: kind, anaphor: null });
      return html("button", { id: `kind-${at}`, "aria-pressed": `${kind === wanted}`, click }, name, " ", html("b", whole(count)));
    };
    fill(heading, html("h2", list.title(models)));
    fill(kindButtons, [["", "All"], ...kinds, ...list.unscored].map(button));
    const sentences = [
      listed.length ? `${counted(listed.length, "anaphor")}.` : "No anaphor matches.",
      CAUSES.get(wanted),
      isFiltered(filters) ? subsetFigures(subset, models) : list.overall(models),
    ];
    fill(status, sentences.filter(Boolean).join(" "));
    fill(rows, html("ol.anaphors", anaphorRows(listed, models, searchPatterns(filters.search))));
  }

  return {
    element: html("div.with-panel", html("section.card", heading, toolbar, status, rows), panel),
    needs: list.models,
    show(state) {
      const models = list.models(state);
      const key = JSON.stringify([models.map((model) => model.name), state.filters]);
      if (key !== listedFor) refill(models, state.filters);
      [listedFor, lastChosen] = [key, state.anaphor];
      search.show(state.filters.search);
      for (const { kind, field, options } of groupFilters) field.show(options, state.filters[kind]);
      const current = state.anaphor ?? listed[0];
      const place = listed.indexOf(current);
      while (place >= 0 && !rows.querySelectorAll(".entry")[place]) rows.querySelector(".more").click();
      markCurrent([...rows.querySelectorAll(".entry")], place);
      panel.show(state.isPanelOpen, current, place >= 0, ...models);
    },
    /** Its tab returns to the row that was left, unless the anaphor now chosen belongs here. */
    entrance(state) {
      const models = list.models(state);
      const kinds = list.kinds(models).map(([kind]) => kind);
      const wanted = state.filters[list.filter];
      const belongs = (anaphor) =>
        subsetOf(models, state.filters).includes(anaphor) && (wanted ? [wanted] : kinds).includes(list.kindOf(anaphor, models));
      const anaphor = [state.anaphor, lastChosen].find((each) => each && belongs(each));
      return anaphor ? placeOf(anaphor) : { anaphor: null };
    },
    step(state, by) {
      const current = state.anaphor ?? listed[0];
      const isListed = new Set([...listed, current]);
      const all = ANAPHORS.filter((anaphor) => isListed.has(anaphor));
      return all[all.indexOf(current) + by];
    },
  };
}

function anaphorRows(anaphors, models, patterns) {
  const rest = anaphors.slice(ROWS_AT_A_TIME);
  const grow = () => {
    const [rows, hadFocus] = [anaphorRows(rest, models, patterns), more.contains(document.activeElement)];
    more.replaceWith(...rows);
    if (hadFocus) rows[0].firstChild.focus();
  };
  // Tab must not leap to the end of the list. The arrow keys bring more rows by themselves.
  const more = html("li", html("button.more", { tabindex: -1, click: grow }, `Show more (${whole(rest.length)} left)`));
  const rows = anaphors.slice(0, ROWS_AT_A_TIME).map((anaphor) => anaphorRow(anaphor, models));
  for (const row of rows) markMatches(row.querySelectorAll(".source, .context, .phrase, .alias"), patterns);
  return rest.length ? [...rows, more] : rows;
}

function anaphorRow(anaphor, models) {
  const [before, words, after] = context(anaphor);
  const gold = goldMentions(anaphor).map((mention, at) => [at > 0 && "; ", antecedentPhrase(anaphor.doc, mention)]);
  const answer = (name, value) => html("span", html("small", name), value);
  const button = html(
    "button.entry",
    { tabindex: -1, click: () => go(placeOf(anaphor)) },
    html("small.source", anaphor.doc.name),
    html("span.context", before, html("mark.anaphor-words", words), after),
    html(
      "span.verdicts",
      models.map((model) => answer(model.name, answerPhrase(anaphor, model))),
      models.length === 1 && answer("gold", gold.length ? html("span", gold) : html("span.quiet", "none")),
      models.length === 1 &&
        hasWrongTypes(anaphor, models[0]) &&
        answer("types", html("span", `${anaphor.answers.get(models[0]).relations.join(", ")} for ${goldTypes(anaphor).join(", ")}`)),
    ),
  );
  return html("li", button);
}
