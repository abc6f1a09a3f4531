// A model's weights and reasons. reasons.py packs them, and they are unpacked when first shown.

/** Makes them available as `model.unpacked`. */
async function unpack(model) {
  if (model.unpacked) return;
  const packed = atob(model.details);
  const bytes = new Uint8Array(packed.length).map((_, at) => packed.charCodeAt(at));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const columns = await new Response(stream).json();
  model.unpacked = {
    ...columns,
    answerStarts: startsOf(model.answers.map((answers) => answers.length)),
    candidateStarts: startsOf(columns.candidateCounts),
    reasonStarts: startsOf(columns.reasonCounts),
  };
}

/** Where each stretch begins, if stretches of these lengths are laid end to end; then the end. */
function startsOf(lengths) {
  let total = 0;
  return [0, ...lengths.map((length) => (total += length))];
}

/** An anaphor's best candidates and relation types, what decided, and what other anaphors added. */
function reasonsFor(anaphor, model) {
  const columns = model.unpacked;
  const { mentions, number } = anaphor.doc;
  const answer = anaphor.answers.get(model);
  const stretch = (starts, at) => Array.from({ length: starts[at + 1] - starts[at] }, (_, step) => starts[at] + step);
  const row = columns.answerStarts[number] + answer.place;
  const part = (label, size) => [columns.labels[label], size / columns.steps];
  const candidate = (at) => {
    const nearest = mentions[columns.mentions[at]];
    const isChosen = nearest.entity === answer.mention?.entity;
    return {
      mention: isChosen ? answer.mention : nearest,
      isChosen,
      isGold: isGold(anaphor, nearest),
      rank: columns.ranks[at],
      score: columns.scores[at] / columns.steps,
      joint: columns.joint[at] / columns.steps,
      forbiddenBy: columns.forbiddenBy[at] ?? null,
      notLocalBecause: columns.notLocalBecause[at] ?? null,
      parts: new Map(stretch(columns.reasonStarts, at).map((n) => part(columns.reasonLabels[n], columns.reasonSizes[n]))),
    };
  };
  const goldTypes = (anaphor.gold ?? []).flatMap((link) => link.relation.split(";"));
  const relationType = ([name, isChosen, score, reasons]) => {
    const parts = new Map(reasons.map((reason) => part(...reason)));
    return { name, isChosen, isGold: goldTypes.includes(name), score: score / columns.steps, parts };
  };
  return {
    decidedBy: columns.decidedBy[row],
    mayDecline: columns.mayDecline,
    candidates: stretch(columns.candidateStarts, row).map(candidate),
    relationTypes: columns.relationTypes[row].map(relationType),
    support: columns.support[row].map(([label, other, weight]) => ({ label, other: mentions[other], weight })),
  };
}

/** The true atoms of the user's own hidden predicates in a document. */
function inferredAtoms(doc, model) {
  return model.unpacked.atoms[doc.number].map(([predicate, terms]) => ({ predicate, terms }));
}
