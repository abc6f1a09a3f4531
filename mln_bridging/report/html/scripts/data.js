// The run's data, as documents.py and models.py wrote it, and the questions that the views ask of it.

const REPORT = JSON.parse(document.getElementById("data").textContent);
const VERDICT = REPORT.verdicts;
const MODELS = REPORT.models;
const HAS_GOLD = REPORT.command !== "resolve";
const IS_ABLATION = REPORT.command === "ablate";
const RECOGNISES = MODELS.some((model) => model.recognition);

const WRONG_TYPES = "wrong relation types";
const CAUSES = new Map([
  [VERDICT.NOT_A_CANDIDATE, "The gold antecedent was not among the candidates."],
  [VERDICT.FORBIDDEN, "A hard formula or a filter ruled the gold antecedent out."],
  [VERDICT.OUTSCORED, "The gold antecedent was a candidate, but another choice scored as much or more."],
  [VERDICT.PULLED_AWAY, "The gold antecedent ranked first on its own, but joint inference chose another."],
  [VERDICT.RETYPED, "The gold antecedent ranked first on its own, but the relation types favoured another."],
  [VERDICT.WRONG, "The system gave another antecedent."],
  [VERDICT.UNANSWERED, "The system gave no answer for this anaphor."],
  [VERDICT.PRUNED, "The mention filter dropped the anaphor before the model saw it."],
  [VERDICT.MISSED, "The model left the anaphor without a link."],
  [VERDICT.SPURIOUS, "The model linked a mention that the corpus does not mark as an anaphor."],
  [WRONG_TYPES, "The antecedent is right, but the relation types are not the gold ones."],
]);

const JOINS_LEFT = /^([.,;:!?%)\]”’]+|-|n['’]t|['’](s|m|d|re|ve|ll))$/i;
const JOINS_RIGHT = /^[-(\[“‘$£€]$/;

class CorpusDocument {
  constructor(data, number) {
    Object.assign(this, data, { number });
    this.mentions = data.mentions.map(([start, end, head, entity], index) => {
      return { start, end, head, index, entity: entity ?? `span ${index}` };
    });
    const anaphors = new Map();
    const anaphorAt = (index) => {
      if (!anaphors.has(index)) {
        anaphors.set(index, { doc: this, mention: this.mentions[index], gold: null, groups: {}, answers: new Map() });
      }
      return anaphors.get(index);
    };
    for (const [index, links, groups] of data.gold) {
      const gold = links.map(([target, relation]) => ({ mention: this.mentions[target], relation }));
      Object.assign(anaphorAt(index), { gold, groups });
    }
    for (const model of MODELS) {
      model.answers[number].forEach(([index, target, verdict, probability, relations, groups], place) => {
        const answer = { mention: this.mentions[target], verdict, probability, relations, groups, place };
        anaphorAt(index).answers.set(model, answer);
      });
    }
    this.anaphors = [...anaphors.values()].sort((a, b) => a.mention.index - b.mention.index);
  }

  /** As it was written. If the corpus does not record its spacing, a guess. */
  spaceBefore(position) {
    if (this.spaces) return this.spaces[position - 1] === "1" ? " " : "";
    const isJoined = JOINS_LEFT.test(this.curled(position)) || JOINS_RIGHT.test(this.curled(position - 1));
    return isJoined ? "" : " ";
  }

  /** The word; for a straight quotation mark, the curly one that it probably stands for. */
  curled(position) {
    if (this.words[position] !== '"') return this.words[position];
    const sentence = this.sentenceOf(position);
    const isLast = position + 1 === (this.sentenceStarts[sentence + 1] ?? this.words.length);
    const earlier = this.words.slice(this.sentenceStarts[sentence], position).filter((word) => word === '"');
    return isLast || earlier.length % 2 ? "”" : "“";
  }

  /** The words from `start` to `end`, both included. */
  slice(start, end) {
    const words = this.words.slice(start, end + 1);
    return words.map((word, at) => (at ? this.spaceBefore(start + at) : "") + word).join("");
  }

  /** A mention's words, or of a long one those around its head. */
  phrase({ start, end, head }, most = 10) {
    const first = Math.max(start, Math.min(head, end) - most + 1);
    const last = Math.min(end, first + most - 1);
    return (first > start ? "… " : "") + this.slice(first, last) + (last < end ? " …" : "");
  }

  sentenceOf(position) {
    return this.sentenceStarts.findLastIndex((start) => start <= position);
  }

  /** The title, unless it only repeats the first sentence. */
  get heading() {
    const opening = this.words.slice(0, this.sentenceStarts[1]).join("");
    return this.title.replace(/\s/g, "") === opening ? "" : this.title;
  }

  firstMention(entity) {
    this.chains ??= grouped(this.mentions, (mention) => mention.entity);
    return this.chains.get(entity)[0];
  }
}

const DOCUMENTS = REPORT.documents.map((data, number) => new CorpusDocument(data, number));
const ANAPHORS = DOCUMENTS.flatMap((doc) => doc.anaphors);

const goldMentions = (anaphor) => (anaphor.gold ?? []).map((link) => link.mention).filter(Boolean);
const chosenMention = (anaphor, model) => anaphor.answers.get(model)?.mention;
const isRight = (anaphor, model) => anaphor.answers.get(model)?.verdict === VERDICT.RIGHT;
const isGold = (anaphor, mention) => goldMentions(anaphor).some((m) => m.entity === mention.entity);

const goldTypes = (anaphor) => [...new Set((anaphor.gold ?? []).flatMap((link) => link.relation.split(";")))].filter(Boolean);

/** Whether a right link has other types than the gold ones, where both have any. */
function hasWrongTypes(anaphor, model) {
  const [gold, predicted] = [goldTypes(anaphor), anaphor.answers.get(model)?.relations ?? []];
  return isRight(anaphor, model) && gold.length > 0 && predicted.length > 0 && `${gold.toSorted()}` !== `${predicted.toSorted()}`;
}

/** The other anaphors that share a gold antecedent with this one. */
function goldSiblings(anaphor) {
  const shares = (other) => goldMentions(other).some((mention) => isGold(anaphor, mention));
  return anaphor.doc.anaphors.filter((other) => other !== anaphor && shares(other));
}

/** The other anaphors to which the model gave the same antecedent. */
function predictedSiblings(anaphor, model) {
  const entity = chosenMention(anaphor, model)?.entity;
  const shares = (other) => entity !== undefined && chosenMention(other, model)?.entity === entity;
  return anaphor.doc.anaphors.filter((other) => other !== anaphor && shares(other));
}

/** The test between two models, with `change` as the model's score less the rival's. */
function comparison(model, rival) {
  const find = (a, b) => REPORT.comparisons.find((t) => t.first === a.name && t.second === b.name);
  const [test, reverse] = [find(rival, model), find(model, rival)];
  if (test || !reverse) return test;
  return {
    ...reverse,
    change: -reverse.change,
    interval: reverse.interval && [-reverse.interval[1], -reverse.interval[0]],
    only_first: reverse.only_second,
    only_second: reverse.only_first,
  };
}

const isSignificant = (test) => test?.p_document_holm < REPORT.significance;

const formulaLabel = (weightName) => weightName.split("(")[0];
const constantsOf = (weightName) => weightName.slice(formulaLabel(weightName).length + 1, -1);

/** The formula or feature behind a label such as `f7` or `typePair(Org, Date)`. */
function formulaOf(model, label) {
  return model.formulas.find((each) => each.label === formulaLabel(label));
}

function formulaText(formula) {
  if (formula?.text) return html("code.formula", unbrokenAtoms(formula.text));
  return formula && html("span.meaning", formula.meaning.split("\n\n")[0].replaceAll("`", ""));
}

/** Lines break between atoms, and inside one only if it is wider than a line. */
function unbrokenAtoms(text) {
  return text.split(/(!?\b\w+\([^()]*\))/).map((piece, at) => (at % 2 ? html("span.atom", piece) : piece));
}
