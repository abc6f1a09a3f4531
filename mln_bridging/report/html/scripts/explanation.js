// The panel that tells why an anaphor got its antecedent.

const REASONS_AT_FIRST = 8;

function explanation(anaphor, models, ...actions) {
  const { text, mention } = anaphor;
  return [
    html(
      "div.about",
      html("p.eyebrow", `${text.name} · sentence ${text.sentenceOf(mention.start) + 1}`),
      html("h2.phrase", text.phrase(mention, 16)),
      actions,
    ),
    models.map((model) => account(anaphor, model)),
    MODELS.length > models.length && everyAnswer(anaphor),
  ];
}

function account(anaphor, model) {
  const answer = anaphor.answers.get(model);
  if (!answer) return html("section", html("h3", model.name), note("It does not take this for an anaphor."));
  const { options, support } = reasonsFor(anaphor, model);
  const own = options.length > 0 && [
    html("h4", "Best candidates"),
    candidatesList(anaphor, model, options),
    contributionsTable(anaphor, model, options),
  ];
  const joint = support.length > 0 && [html("h4", "From other anaphors"), supportTable(anaphor, model, support)];
  return html(
    "section",
    html("h3", model.name, verdictTag(answer.verdict)),
    CAUSES.has(answer.verdict) && note(CAUSES.get(answer.verdict)),
    linksList(anaphor, model),
    answer.verdict === VERDICT.PULLED_AWAY ? [joint, own] : [own, joint],
  );
}

function verdictTag(verdict) {
  if (verdict === VERDICT.UNJUDGED) return null;
  return verdict === VERDICT.RIGHT ? html("span.tag.right", "✓ right") : html("span.tag.wrong", `✗ ${verdict}`);
}

/** A mention's words, and how its entity was introduced if that was in other words. */
function antecedentPhrase(text, mention) {
  if (!mention) return html("span.quiet", "none");
  const first = text.firstMention(mention.entity);
  const isOther = text.words[first.head].toLowerCase() !== text.words[mention.head].toLowerCase();
  return [html("span.phrase", text.phrase(mention)), isOther && html("span.quiet", ` = ${text.phrase(first, 6)}`)];
}

function distanceText({ text, mention }, antecedent) {
  const back = text.sentenceOf(mention.start) - text.sentenceOf(antecedent.start);
  return back ? `${counted(Math.abs(back), "sentence")} ${back > 0 ? "back" : "later"}` : "same sentence";
}

function linksList(anaphor, model) {
  const { text } = anaphor;
  const { mention, probability } = anaphor.answers.get(model);
  const target = (antecedent, ...remarks) => {
    const shown = [antecedent && distanceText(anaphor, antecedent), ...remarks].filter(Boolean);
    return html("dd", antecedentPhrase(text, antecedent), html("small", shown.join(" · ")));
  };
  const siblings = (name, others) => {
    const links = others.map((other) => jump(placeOf(other), { class: "phrase" }, text.phrase(other.mention, 4)));
    return others.length > 0 && [html("dt", name), html("dd.several", links)];
  };
  return html(
    "dl.pairs",
    html("dt", arrowKey("predicted", "Predicted")),
    target(mention, probability !== null && `probability ${probability.toFixed(2)}`),
    anaphor.gold && html("dt", arrowKey("gold", "Gold")),
    anaphor.gold?.length === 0 && target(null),
    anaphor.gold?.map((link) => target(link.mention, link.relation)),
    siblings(arrowKey("sibling", "Siblings"), predictedSiblings(anaphor, model)),
    siblings("Gold siblings", goldSiblings(anaphor)),
  );
}

function candidatesList(anaphor, model, options) {
  const rows = options.map(({ mention, score, forbiddenBy }, at) => {
    const isChosen = mention === chosenMention(anaphor, model);
    return html(
      isChosen ? "tr.chosen" : "tr",
      html("td", html("span.ordinal", at + 1)),
      rowName(
        antecedentPhrase(anaphor.text, mention),
        isChosen && html("span.tag.predicted", "chosen"),
        isGold(anaphor, mention) && html("span.tag.gold", "gold"),
        forbiddenBy && [html("span.meaning", `Forbidden by ${forbiddenBy}`), formulaText(formulaOf(model, forbiddenBy))],
      ),
      numberCell(forbiddenBy ? "–" : signed(score, 2)),
    );
  });
  const [best, next] = options.filter((option) => !option.forbiddenBy);
  const isTie = next && next.score === best.score && best.mention === chosenMention(anaphor, model);
  return [html("table.candidates", html("tbody", rows)), isTie && note("The best scores tie. Among equals, the nearest wins.")];
}

/**
 * Each formula's part of each candidate's score. First come the formulas that set the chosen
 * candidate apart from the gold one, or if it is the gold one, from the next best.
 */
function contributionsTable(anaphor, model, options) {
  const chosen = options.findIndex((option) => option.mention === chosenMention(anaphor, model));
  const leader = Math.max(chosen, 0);
  const others = [...options.keys()].filter((at) => at !== leader);
  const challenger = others.find((at) => isGold(anaphor, options[at].mention)) ?? others[0] ?? leader;
  const labels = new Set(options.flatMap((option) => [...option.parts.keys()]));
  const reasons = [...grouped(labels, (label) => label.split("(")[0])].map(([label, members]) => {
    const parts = options.map((option) => sum(members.map((member) => option.parts.get(member) ?? 0)));
    const gap = Math.abs(parts[leader] - parts[challenger]);
    return { label, members, parts, gap, span: largest(parts) - smallest(parts) };
  });
  if (!reasons.length) return note("Nothing speaks for or against these candidates.");
  reasons.sort((a, b) => b.gap - a.gap || b.span - a.span);
  const most = largest(reasons.flatMap((reason) => reason.parts.map(Math.abs))) || 1;

  const cell = (part, constants = []) => {
    const shade = `--strength: ${Math.min(1, Math.abs(part) / most).toFixed(2)}`;
    const text = part ? signed(part, 2) : "·";
    const named = constants.length > 0 && html("small", constants.join(" ").split(/(?<=_)/).map((piece) => [piece, html("wbr")]));
    return html(part < 0 ? "td.part.against" : "td.part", { style: shade }, text, named);
  };
  const rowsOf = ({ label, members, parts }) => {
    const formula = formulaText(formulaOf(model, label));
    const constants = (option) =>
      members.filter((name) => name !== label && option.parts.has(name)).map((name) => name.slice(label.length + 1, -1));
    return html(
      "tbody",
      html("tr", rowName(label), parts.map((part, at) => cell(part, constants(options[at])))),
      formula && html("tr.gloss", html("td", { colspan: options.length + 1 }, formula)),
    );
  };
  const rest = reasons.slice(REASONS_AT_FIRST);
  const showRest = () => {
    remainder.replaceWith(...rest.map(rowsOf));
    contributions.focus({ preventScroll: true });
  };
  const remainder = html(
    "tbody",
    html(
      "tr",
      rowName(html("button.jump", { click: showRest }, `${rest.length} more`)),
      options.map((_, at) => cell(sum(rest.map((reason) => reason.parts[at])))),
    ),
  );
  const header = options.map(({ mention }, at) =>
    column([html("span.ordinal", at + 1), html("span.phrase", anaphor.text.words[mention.head])], {
      class: at === chosen && "chosen",
    }),
  );
  const contributions = html(
    "table.contributions",
    { tabindex: -1 },
    html("thead", html("tr", column("Why"), header)),
    reasons.slice(0, REASONS_AT_FIRST).map(rowsOf),
    rest.length > 0 && remainder,
    html("tfoot", html("tr", rowName("Score"), options.map(({ score }) => html("td.part", signed(score, 2))))),
  );
  return contributions;
}

function supportTable({ text }, model, support) {
  const rows = [...grouped(support, (each) => each.label)].map(([label, found]) => {
    const others = new Set(found.map(({ other }) => other));
    const phrases = [...others].map((other) => text.phrase(other, 4)).join("; ");
    return html(
      "tr",
      rowName(html("b", label), " with ", html("span.phrase", phrases), formulaText(formulaOf(model, label))),
      numberCell(signed(sum(found.map(({ weight }) => weight)), 2)),
    );
  });
  return html("table.candidates", html("tbody", rows));
}

/** Each antecedent that some model chose, with the models that chose it. */
function everyAnswer(anaphor) {
  const byEntity = grouped(MODELS, (model) => chosenMention(anaphor, model)?.entity);
  const rows = [...byEntity.values()].map((models) =>
    html(
      "li",
      answerPhrase(anaphor, models[0]),
      html("div.several", models.map((model) => jump({ model: model.name, cause: null }, { id: `switch-${MODELS.indexOf(model)}` }, model.name))),
    ),
  );
  return html("section", html("h3", "All models"), html("ul.answers", rows));
}

/** A model's antecedent for the anaphor, after a tick or a cross. */
function answerPhrase(anaphor, model) {
  const mention = chosenMention(anaphor, model);
  const isFine = anaphor.gold ? isRight(anaphor, model) : !mention;
  const mark = html(isFine ? "span.mark.right" : "span.mark.wrong", { role: "img", "aria-label": isFine ? "right" : "wrong" }, isFine ? "✓" : "✗");
  return html("span.answer", mark, html("span", antecedentPhrase(anaphor.text, mention)));
}
