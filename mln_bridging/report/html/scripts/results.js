// The first view: scores with their intervals, significance, and errors by cause.

const SCORE_NAME = RECOGNISES ? "F1" : "accuracy";
const FORMULAS_UNFOLDED = 3;
const INTERVAL_KEY = "95% interval, from resampling documents";
const LEVEL = `paired permutation test over documents with Holm’s correction, p < ${REPORT.significance}`;

function resultsView() {
  const plots = cachedElement("div.grid", breakdownCards);
  const element = html(
    "div.stack",
    IS_ABLATION && ablationCard(),
    RECOGNISES ? recognitionCards() : accuracyCard(),
    !IS_ABLATION && MODELS.length > 1 && significanceCard(),
    plots,
    recognitionByGenreCard(),
    relationTypeCards(),
    causesCard(),
  );
  return { element, show: ({ model, rival }) => plots.show(model, rival) };
}

function conclusion() {
  return REPORT.conclusion ? [html("p.conclusion", REPORT.conclusion), seedNotes()] : null;
}

function seedNotes() {
  const pooled = `Scores and tests are pooled over ${REPORT.repeats} seeds. The decisions shown are the first seed’s.`;
  const allowed = `The tests allow for the learners’ noise over ${REPORT.repeats} seeds.`;
  return [REPORT.repeats > 1 && note(REPORT.sameFolds ? allowed : pooled), REPORT.noise.map((warning) => note(warning))];
}

function accuracyCard() {
  const scale = scaleOver([0, ...MODELS.flatMap((model) => [model.interval?.[1] ?? model.score, model.candidate_recall ?? 0])]);
  const best = largest(MODELS.map((model) => model.score));
  const rows = MODELS.map((model) =>
    html(
      model.score === best ? "tr.leading" : "tr",
      rowName(model.name),
      html("td.number.figure", percent(model.score)),
      plotCell(
        scale,
        range(scale, model.interval),
        model.candidate_recall !== null && stroke(scale, model.candidate_recall),
        dot(scale, model.score),
      ),
      numberCell(between(model.interval, percent)),
      numberCell(`${whole(model.correct)} of ${whole(model.total)}`),
      numberCell(percent(model.candidate_recall)),
    ),
  );
  const figures = ["Interval", "Correct", "Candidate recall"].map(numberColumn);
  return card(
    "Accuracy",
    conclusion(),
    table("forest", [column("Model"), numberColumn("%"), axisColumn(scale), figures], rows),
    legend(dotKey("accuracy"), rangeKey(INTERVAL_KEY), strokeKey("candidate recall, the upper bound")),
  );
}

function recognitionCards() {
  const tasks = [
    ["full_resolution", "Full resolution: the anaphor and its antecedent", conclusion()],
    ["recognition", "Recognition: the anaphor alone"],
  ];
  const models = MODELS.filter((model) => model.recognition);
  const scale = scaleOver([0, ...tasks.flatMap(([task]) => models.map((model) => model[task].interval?.[1] ?? model[task].f1))]);
  return tasks.map(([task, title, lead]) =>
    card(title, lead, f1Plot(scale, models.map((model) => [model.name, model[task]]))),
  );
}

function recognitionByGenreCard() {
  const models = MODELS.filter((model) => Object.keys(model.recognition_by_genre ?? {}).length);
  if (!models.length) return null;
  const cells = ({ precision, recall, f1 }) => [
    html("td.number.strong", percent(f1)),
    html("td.number.quiet", `${percent(precision)}, ${percent(recall)}`),
  ];
  const rows = Object.entries(models[0].recognition_by_genre).map(([genre, { gold }]) =>
    html("tr", rowName(genre), html("td.number.quiet", whole(gold)), models.map((model) => cells(model.recognition_by_genre[genre]))),
  );
  const header = [column("Genre"), numberColumn("n"), models.map((model) => [`F1 of ${model.name}`, "P, R"].map(numberColumn))];
  return card("Recognition by genre: the anaphor alone", table("compact", header, rows));
}

function f1Plot(scale, scores) {
  const rows = scores.map(([name, { precision, recall, f1, interval }]) =>
    html(
      "tr",
      rowName(name),
      html("td.number.figure", percent(f1)),
      plotCell(scale, range(scale, interval), dot(scale, f1)),
      [between(interval, percent), percent(precision), percent(recall)].map((text) => numberCell(text)),
    ),
  );
  const figures = ["Interval", "Precision", "Recall"].map(numberColumn);
  const header = [column("Model"), numberColumn("F1"), axisColumn(scale), figures];
  return [table("forest", header, rows), legend(dotKey("F1"), rangeKey(INTERVAL_KEY))];
}

function relationTypeCards() {
  const models = MODELS.filter((model) => model.relations);
  const conditions = [
    ["given_link", "Relation types, given the gold link"],
    ["joint", "Relation types, right only if the link is right too"],
  ];
  return conditions.map(([condition, title]) => {
    const scored = models.filter((model) => model.relations[condition]);
    const scores = scored.map((model) => [model.name, model.relations[condition]]);
    const about = note("Micro-averaged over the types. The Tables tab has each type’s figures.");
    return scores.length > 0 && card(title, f1Plot(scaleOver([0, 1]), scores), about);
  });
}

function toDisagreements(model, rival, side = null) {
  return { ...WHOLE_LIST, view: "disagreements", model: model.name, rival: rival.name, side };
}

function ablationCard() {
  const [base, ...variants] = MODELS;
  const tests = variants.map((variant) => comparison(variant, base));
  const scale = scaleOver([0, ...tests.flatMap((test) => test.interval ?? test.change)]);
  const rows = variants.map((variant, at) => {
    const test = tests[at];
    const count = (number, side) => numberCell(number && linkButton(toDisagreements(variant, base, side), {}, whole(number)));
    return html(
      isSignificant(test) ? "tr.leading" : "tr",
      rowName(variant.name, variedFormulas(variant, base)),
      html("td.number.figure", points(test.change)),
      plotCell(scale, range(scale, test.interval), dot(scale, test.change, isSignificant(test))),
      numberCell(between(test.interval, points)),
      count(test.only_second, "model"),
      count(test.only_first, "rival"),
      numberCell(pValue(test.p_document_holm)),
      numberCell(variant.spread && between(variant.spread, (weight) => signed(weight, 2))),
    );
  });
  const figures = ["Interval", "Fixed", "Broken", "Holm p", "Weight range"].map(numberColumn);
  const real = variants.filter((_, at) => isSignificant(tests[at])).map((variant) => variant.name);
  return card(
    `Change in ${SCORE_NAME}`,
    html(
      "p.conclusion",
      `${base.name} scores ${percent(base.score)}%. `,
      real.length ? `The change is significant for ${real.join(", ")}.` : "No change is significant.",
    ),
    seedNotes(),
    table("forest.ablation", [column("Variant"), numberColumn("Points"), axisColumn(scale), figures], rows),
    legend(dotKey(`significant (${LEVEL})`), dotKey("not significant", false), rangeKey(INTERVAL_KEY)),
  );
}

/** The formulas that a variant adds or leaves out. Those of a large group are folded away. */
function variedFormulas(variant, base) {
  const text = (label) => formulaText(formulaOf(base, label) ?? formulaOf(variant, label));
  const labels = variant.varied;
  if (labels.length < 2) return labels.map(text);
  return html(
    "details",
    { open: labels.length <= FORMULAS_UNFOLDED && "" },
    html("summary.meaning", labels.join(", ")),
    html("ul.formulas", labels.map((label) => html("li", html("small", label), text(label)))),
  );
}

function significanceCard() {
  const ranked = MODELS.toSorted((a, b) => b.score - a.score);
  const cell = (model, rival) => {
    const test = comparison(model, rival);
    if (!test) return html("td");
    const title =
      `${model.name} against ${rival.name}: ${points(test.change)} points ` +
      `(${between(test.interval, points)}), Holm ${pStatement(test.p_document_holm)}`;
    const star = html("span.star", isSignificant(test) && "★");
    const link = linkButton(toDisagreements(model, rival), { title, "aria-label": title }, points(test.change), star);
    return html(isSignificant(test) ? "td.number.significant" : "td.number", link);
  };
  const rows = ranked.slice(0, -1).map((model, row) =>
    html("tr", rowName(model.name), ranked.slice(1).map((rival, at) => (at < row ? html("td") : cell(model, rival)))),
  );
  return card(
    "Differences and their significance",
    table("matrix", [column("Row minus column"), ranked.slice(1).map((model) => numberColumn(model.name))], rows),
    note(`Points of ${SCORE_NAME}. ★ marks a significant difference (${LEVEL}). Choose a figure to see the anaphors behind it.`),
  );
}

/** Those behind an error of some model. */
const occurringCauses = () => [...CAUSES.keys()].filter((cause) => MODELS.some((model) => model.errors[cause]));

function causesCard() {
  const causes = occurringCauses();
  if (!causes.length) return null;
  const most = largest(MODELS.flatMap((model) => Object.values(model.errors)));
  const cell = (model, cause) => {
    const count = model.errors[cause];
    if (count === undefined) return html("td");
    const bar = html("span.bar", html("span", { style: `width: ${(100 * count) / most}%` }));
    const changes = { ...WHOLE_LIST, view: "errors", model: model.name, cause };
    return html("td", html("div.counted", count ? linkButton(changes, {}, whole(count)) : html("span", 0), bar));
  };
  const header = causes.map((cause) => column(capitalised(cause), { title: CAUSES.get(cause) }));
  const rows = MODELS.map((model) => html("tr", rowName(model.name), causes.map((cause) => cell(model, cause))));
  const bySiblings = ({ name, siblings }) =>
    siblings && note(`In ${name}, siblings repaired ${counted(siblings.repaired, "error")} and caused ${whole(siblings.caused)}.`);
  return card(
    "Errors by cause",
    table("causes", [column("Model"), header], rows),
    MODELS.map(bySiblings),
    note("Choose a count to read those errors."),
  );
}
