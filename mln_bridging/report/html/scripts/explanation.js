// The panel that tells why an anaphor got its antecedent.

const ATOMS_SHOWN = 200;
const NO_LINK = { score: 0, joint: 0 };

/** In a narrow window the panel lies over the view, and is open only while an anaphor is chosen. */
function explanationPanel(build) {
  const content = cachedElement("div", build);
  const close = html("button.close", { "aria-label": "Close the explanation", click: closePanel }, "×");
  const panel = html("aside.card.panel", { "aria-label": "Explanation" }, close, content);
  panel.show = (isOpen, ...values) => {
    panel.classList.toggle("open", isOpen);
    if (content.show(...values)) panel.scrollTop = 0;
  };
  return panel;
}

function closePanel() {
  if (!document.querySelector(".panel .close")?.offsetHeight) return;
  chosenButton()?.focus({ preventScroll: true });
  go({ panel: "closed" }, { replace: true });
}

function explanation(anaphor, models, ...actions) {
  const { doc, mention } = anaphor;
  return [
    html(
      "div.about",
      html("p.overline", `${doc.name} · sentence ${doc.sentenceOf(mention.start) + 1}`),
      html("h2.phrase", doc.phrase(mention, 16)),
      actions,
    ),
    models.map((model) => modelExplanation(anaphor, model)),
    MODELS.length > models.length && everyAnswer(anaphor),
  ];
}

function modelExplanation(anaphor, model) {
  const answer = anaphor.answers.get(model);
  if (!answer) return html("section", html("h3", model.name), note("It does not take this for an anaphor."));
  const reasons = reasonsFor(anaphor, model);
  const { candidates, relationTypes, support } = reasons;
  const headWord = ({ mention, rank }) => [html("span.ordinal", rank), html("span.phrase", anaphor.doc.words[mention.head])];
  const local = candidates.length > 0 && [
    html("h4", "Best candidates"),
    candidatesList(anaphor, model, candidates),
    contributionsTable(model, candidates, headWord) ?? note("No formula or feature fires on these candidates."),
  ];
  const included = candidates.some((each) => each.joint) && note("The chosen candidate’s score includes these.");
  const joint = support.length > 0 && [html("h4", "Joint inference"), supportTable(anaphor, model, support), included];
  const types = contributionsTable(model, relationTypes, ({ name }) => html("span.type", name));
  const atoms = inferredAtoms(anaphor.doc, model).filter((atom) => concerns(atom, anaphor, answer));
  return html(
    "section",
    html("h3", model.name, verdictTag(answer.verdict)),
    CAUSES.has(answer.verdict) && note(CAUSES.get(answer.verdict)),
    linksList(anaphor, model),
    candidates.length > 0 && html("p.decision", decisionText(reasons)),
    model.isOutside && note("This is another system’s prediction, which comes without scores or reasons."),
    ["joint", "others"].includes(reasons.decidedBy) ? [joint, local] : [local, joint],
    types && [html("h4", "Relation types"), types],
    atoms.length > 0 && [html("h4", "Other hidden predicates"), atomsList(anaphor.doc, atoms)],
  );
}

/** Why the chosen candidate won, in a sentence or two. */
function decisionText({ decidedBy, mayDecline, candidates, support, relationTypes }) {
  const allowed = candidates.filter((candidate) => !candidate.forbiddenBy);
  const [best] = allowed;
  const chosen = allowed.find((candidate) => candidate.isChosen);
  const rivals = [...allowed.filter((candidate) => !candidate.isChosen), ...(mayDecline ? [NO_LINK] : [])];
  const margin = (gap) => (gap < 0.01 ? "less than 0.01" : gap.toFixed(2));
  const rivalBy = (measure) => rivals.reduce((most, rival) => (measure(rival) > measure(most) ? rival : most));
  const named = (rival) => (rival === NO_LINK ? "having no link" : "the best");
  const [total, own] = [({ score }) => score, ({ score, joint }) => score - joint];
  if (decidedBy === "only") return "The chosen candidate is the only one that is allowed.";
  if (decidedBy === "score" || decidedBy === "others") {
    const lead = `The chosen candidate has the best score, by ${margin(chosen.score - rivalBy(total).score)}.`;
    if (decidedBy === "score") return lead;
    const rival = rivalBy(own);
    return `${lead} It owes that to other anaphors: on its own it is ${margin(own(rival) - own(chosen))} behind ${named(rival)}.`;
  }
  if (decidedBy === "tie") {
    const isShared = allowed.some((candidate) => candidate.notLocalBecause && candidate.score === best.score);
    const rule = isShared ? "a local candidate before one from the shared pool, and then to the nearest" : "the nearest";
    return `The best scores tie. A tie goes to ${rule}.`;
  }
  if (decidedBy === "joint") {
    const rival = rivalBy(total);
    // A score that has a joint part counts its support already.
    const isCounted = allowed.some(({ joint }) => joint);
    const [gap, gain] = [rival.score - chosen.score, isCounted ? 0 : sum(support.map(({ weight }) => weight))];
    const standing = gap > 0 ? `is ${margin(gap)} behind ${named(rival)}` : "would lose a tie for the best score";
    const loss = relationTypes.length ? "in its relation types or elsewhere" : "elsewhere";
    const cause =
      gain > gap
        ? `It wins by joint inference, which adds ${signed(gain, 2)}.`
        : `It wins by joint inference: the others would lose more ${loss}, or break a hard formula. The explain command shows which.`;
    return `${isCounted ? "By its score" : "On its own"} the chosen candidate ${standing}. ${cause}`;
  }
  if (!best) return "Every candidate is forbidden.";
  return best.score > 0 ? "Despite its score, the best candidate was not linked." : "No candidate scores above 0, so there is no link.";
}

function verdictTag(verdict) {
  if (verdict === VERDICT.UNJUDGED) return null;
  return verdict === VERDICT.RIGHT ? html("span.tag.right", "✓ right") : html("span.tag.wrong", `✗ ${verdict}`);
}

/** A mention's words, and how its entity was introduced if that was in other words. */
function antecedentTexts(doc, mention) {
  const first = doc.firstMention(mention.entity);
  const isOther = doc.words[first.head].toLowerCase() !== doc.words[mention.head].toLowerCase();
  return isOther ? [doc.phrase(mention), doc.phrase(first, 6)] : [doc.phrase(mention)];
}

function antecedentPhrase(doc, mention) {
  if (!mention) return html("span.quiet", "none");
  const [words, alias] = antecedentTexts(doc, mention);
  return [html("span.phrase", words), alias !== undefined && html("span.quiet.alias", ` = ${alias}`)];
}

function distanceText({ doc, mention }, antecedent) {
  const back = doc.sentenceOf(mention.start) - doc.sentenceOf(antecedent.start);
  return back ? `${counted(Math.abs(back), "sentence")} ${back > 0 ? "back" : "later"}` : "same sentence";
}

function linksList(anaphor, model) {
  const { doc } = anaphor;
  const { mention, probability, relations } = anaphor.answers.get(model);
  const target = (antecedent, ...remarks) => {
    const shown = [antecedent && distanceText(anaphor, antecedent), ...remarks].filter(Boolean);
    return html("dd", antecedentPhrase(doc, antecedent), html("small", shown.join(" · ")));
  };
  const siblings = (name, others) => {
    const links = others.map((other) => linkButton(placeOf(other), { class: "phrase" }, doc.phrase(other.mention, 4)));
    return others.length > 0 && [html("dt", name), html("dd.several", links)];
  };
  return html(
    "dl.pairs",
    html("dt", arrowKey("predicted", "Predicted")),
    target(mention, relations.join(", "), probability !== null && `probability ${probability.toFixed(2)}`),
    anaphor.gold && html("dt", arrowKey("gold", "Gold")),
    anaphor.gold?.length === 0 && target(null),
    anaphor.gold?.map((link) => target(link.mention, link.relation.replaceAll(";", ", "))),
    siblings(arrowKey("sibling", "Siblings"), predictedSiblings(anaphor, model)),
    siblings("Gold siblings", goldSiblings(anaphor)),
  );
}

function candidatesList(anaphor, model, candidates) {
  const rows = candidates.map(({ mention, rank, score, isChosen, isGold, forbiddenBy, notLocalBecause }) =>
    html(
      isChosen ? "tr.chosen" : "tr",
      html("td", html("span.ordinal", rank)),
      rowName(
        antecedentPhrase(anaphor.doc, mention),
        isChosen && html("span.tag.predicted", "chosen"),
        isGold && html("span.tag.gold", "gold"),
        forbiddenBy && [html("span.meaning", `Forbidden by ${forbiddenBy}`), formulaText(formulaOf(model, forbiddenBy))],
        notLocalBecause && html("span.meaning", `From the shared pool: ${notLocalBecause}`),
      ),
      numberCell(forbiddenBy ? "–" : signed(score, 2)),
    ),
  );
  return html("table.candidates", html("tbody", rows));
}

function supportTable({ doc }, model, support) {
  const rows = [...grouped(support, (each) => each.label)].map(([label, found]) => {
    const others = new Set(found.map(({ other }) => other));
    const phrases = [...others].map((other) => doc.phrase(other, 4)).join("; ");
    return html(
      "tr",
      rowName(html("b", label), " with ", html("span.phrase", phrases), formulaText(formulaOf(model, label))),
      numberCell(signed(sum(found.map(({ weight }) => weight)), 2)),
    );
  });
  return html("table.candidates", html("tbody", rows));
}

/** Whether an atom is about the anaphor, or if it is about none, about the chosen antecedent. */
function concerns({ terms }, anaphor, answer) {
  const valuesOf = (wanted) => terms.filter(([kind]) => kind === wanted).map(([, value]) => value);
  const anaphors = valuesOf("anaphor");
  return anaphors.length ? anaphors.includes(anaphor.mention.index) : valuesOf("entity").includes(answer.mention?.entity);
}

function atomsList(doc, atoms) {
  const term = ([kind, value], at) => {
    const mention = kind === "anaphor" ? doc.mentions[value] : kind === "entity" && doc.firstMention(value);
    return [at > 0 && ", ", mention ? html("span.phrase", doc.phrase(mention, 6)) : value];
  };
  const rows = atoms.slice(0, ATOMS_SHOWN).map(({ predicate, terms }) => html("li", `${predicate}(`, terms.map(term), ")"));
  return [html("ul.atoms", rows), atoms.length > ATOMS_SHOWN && note(`These are the first ${ATOMS_SHOWN}. atoms.tsv has them all.`)];
}

/** Each antecedent that some model chose, with the models that chose it. */
function everyAnswer(anaphor) {
  const byEntity = grouped(MODELS, (model) => chosenMention(anaphor, model)?.entity);
  const link = (model) => {
    const click = () => go({ ...switchTo(model.name), ...placeOf(anaphor) });
    return html("button.jump", { id: `switch-${MODELS.indexOf(model)}`, click }, model.name);
  };
  const rows = [...byEntity.values()].map((models) =>
    html("li", answerPhrase(anaphor, models[0]), html("div.several", models.map(link))),
  );
  return html("section", html("h3", "All models"), html("ul.answers", rows));
}

/** A model's antecedent for the anaphor, after a tick or a cross. */
function answerPhrase(anaphor, model) {
  const isFine = anaphor.gold ? isRight(anaphor, model) : !anaphor.answers.has(model);
  const kind = isFine ? "right" : "wrong";
  const mark = html(`span.mark.${kind}`, { role: "img", "aria-label": kind }, isFine ? "✓" : "✗");
  return html("span.answer", mark, html("span", antecedentPhrase(anaphor.doc, chosenMention(anaphor, model))));
}
