// A document's text with its links. Each antecedent has a letter, which its anaphors repeat.

function documentsView() {
  if (!TEXTS.length) return { element: card("Documents", note("There are no documents.")), show() {} };
  let [sheet, state] = [null, null];
  const controls = region("div.controls", documentControls);
  const page = region("div", (text, model) => {
    sheet = new Sheet(text, model);
    return sheet.element;
  });
  const panel = region("aside.card.panel", (anaphor, model) => {
    if (!anaphor) return note("There are no anaphors in this document.");
    const reveal = () => sheet.badges.get(anaphor).scrollIntoView({ block: "center" });
    return explanation(anaphor, [model], anaphor.answers.has(model) && html("button.jump", { click: reveal }, "Scroll to it"));
  });
  panel.ariaLabel = "Explanation";
  const current = ({ anaphor }) => anaphor ?? sheet.anaphors[0];
  new ResizeObserver(() => page.isConnected && sheet?.draw(current(state), state.drawsAll)).observe(page);
  return {
    element: html("div.with-panel", html("section.card", controls, documentLegend(), page), panel),
    needs: ({ model }) => [model],
    show(next) {
      state = next;
      controls.show(state.text, state.model, state.drawsAll);
      page.show(state.text, state.model);
      sheet.choose(current(state), Boolean(state.anaphor));
      sheet.draw(current(state), state.drawsAll);
      if (panel.show(current(state), state.model)) panel.scrollTop = 0;
    },
    /** Past a document's last anaphor comes the next document's first. */
    step(state, by) {
      const all = ANAPHORS.filter((each) => each.answers.has(state.model) || each === current(state));
      return all[all.indexOf(current(state)) + by];
    },
  };
}

function documentControls(text, model, drawsAll) {
  const open = (name) => go({ document: name, anaphor: null });
  const entry = ({ name, anaphors }) => {
    const right = anaphors.filter((anaphor) => isRight(anaphor, model)).length;
    const links = anaphors.filter((anaphor) => chosenMention(anaphor, model)).length;
    const gold = anaphors.filter((anaphor) => anaphor.gold).length;
    return [name, `${name} (${IS_JUDGED ? `${right} of ${gold} right` : counted(links, "link")})`];
  };
  const turn = (label, sign, by) => {
    const other = TEXTS.at((text.number + by) % TEXTS.length);
    return html("button.turn", { id: `turn${by}`, "aria-label": label, title: label, click: () => open(other.name) }, sign);
  };
  const toggle = { id: "all-links", type: "checkbox", checked: drawsAll && "", change: () => go({ links: drawsAll ? "one" : "all" }) };
  return [
    TEXTS.length > 1 && [
      chooser("Document", TEXTS.map(entry), text.name, open),
      html("span", turn("Previous document", "‹", -1), turn("Next document", "›", 1)),
    ],
    html("label.check", html("input", toggle), "Draw every link"),
  ];
}

function documentLegend() {
  return legend(
    arrowKey("predicted", "predicted"),
    IS_JUDGED && arrowKey("gold", "gold"),
    arrowKey("sibling", "sibling"),
    html("span.key", html("span.letter", "A"), "antecedent"),
    html("span.key", html("span.badge", "→A"), "its anaphors"),
    html("span.key", html("kbd", "j"), html("kbd", "k"), "next, previous"),
  );
}

/** A, B, ..., Z, AA, AB, ... */
function letterFor(number) {
  const last = String.fromCharCode(65 + (number % 26));
  return number < 26 ? last : letterFor(Math.floor(number / 26) - 1) + last;
}

/** One text as one model resolved it. */
class Sheet {
  constructor(text, model) {
    Object.assign(this, { text, model });
    this.anaphors = text.anaphors.filter((anaphor) => anaphor.answers.has(model));
    const targets = this.anaphors.flatMap((anaphor) => [chosenMention(anaphor, model), ...goldMentions(anaphor)]);
    this.antecedents = [...new Set(targets.filter(Boolean))].sort((a, b) => a.head - b.head);
    const entities = new Set(this.antecedents.map((mention) => mention.entity));
    this.numbers = new Map([...entities].map((entity, number) => [entity, number]));
    this.badges = new Map(this.anaphors.map((anaphor) => [anaphor, this.badge(anaphor)]));
    this.lit = [];
    this.markMentions();
    this.canvas = svg("svg.arrows", { "aria-hidden": true });
    this.lines = html("ol.sentences", this.sentences());
    const about = [text.heading && text.name, text.genre].filter(Boolean).join(" · ");
    this.element = [
      html("div.masthead", html("p.eyebrow", about), html("h2.phrase", text.heading || text.name)),
      text.words.length ? html("div.sheet", this.canvas, this.lines) : note("This document has no words."),
    ];
  }

  letter(mention) {
    return letterFor(this.numbers.get(mention.entity));
  }

  badge(anaphor) {
    const { mention, verdict } = anaphor.answers.get(this.model);
    const kind = { [VERDICT.RIGHT]: "right", [VERDICT.UNJUDGED]: "unjudged" }[verdict] ?? "wrong";
    const gold = goldMentions(anaphor).map((each) => this.letter(each));
    const target = mention ? this.text.phrase(mention) : "no antecedent";
    const label = `${this.text.phrase(anaphor.mention)} → ${target}${IS_JUDGED ? ` (${verdict})` : ""}`;
    return html(
      `button.badge.${kind}`,
      { title: label, "aria-label": label, click: () => go(placeOf(anaphor)) },
      `→${mention ? this.letter(mention) : "∅"}`,
      { right: " ✓", wrong: " ✗" }[kind],
      kind === "wrong" && gold.length > 0 && html("span.wanted", `gold ${gold.join(" ")}`),
    );
  }

  /** The elements of a mention's words and of the spaces between them. */
  span({ start, end }) {
    return [...this.words.slice(start, end + 1), ...this.gaps.slice(start + 1, end + 1)];
  }

  /** Only the words that can be marked get an element, so that a long text stays light. */
  markMentions() {
    [this.words, this.gaps] = [[], []];
    for (const { start, end } of [...this.antecedents, ...this.anaphors.map((each) => each.mention)]) {
      for (let position = start; position <= end; position++) {
        this.words[position] ??= html("span", this.text.words[position]);
        this.gaps[position] ??= html("span", this.text.spaceBefore(position));
      }
    }
    // An inner anaphor comes later than the one around it, and so takes the click.
    for (const anaphor of this.anaphors) {
      for (const element of this.span(anaphor.mention)) {
        element.className = "anaphor";
        element.onclick = () => this.badges.get(anaphor).click();
      }
    }
  }

  sentences() {
    const { words, sentenceStarts } = this.text;
    const letters = grouped(this.antecedents, (mention) => mention.head);
    const badges = grouped(this.anaphors, (anaphor) => anaphor.mention.head);
    const token = (position) => {
      if (!this.words[position]) return this.text.spaceBefore(position) + words[position];
      const marks = [
        ...(letters.get(position) ?? []).map((mention) => html("span.letter", this.letter(mention))),
        ...(badges.get(position) ?? []).map((anaphor) => this.badges.get(anaphor)),
      ];
      return [this.gaps[position], marks.length ? html("span.head", this.words[position], marks) : this.words[position]];
    };
    return sentenceStarts.map((start, number) => {
      const length = (sentenceStarts[number + 1] ?? words.length) - start;
      return html("li", Array.from({ length }, (_, at) => token(start + at)));
    });
  }

  choose(anaphor, wasChosen) {
    for (const element of this.lit) delete element.dataset.role;
    this.lit = [];
    const roles = anaphor ? goldMentions(anaphor).map((mention) => ["gold", mention]) : [];
    if (anaphor) roles.push(["predicted", chosenMention(anaphor, this.model)], ["anaphor", anaphor.mention]);
    const shown = roles.filter(([, mention]) => mention);
    // The shorter of two nested mentions is painted last, so that both show.
    for (const [role, mention] of shown.sort(([, a], [, b]) => b.end - b.start - (a.end - a.start))) {
      for (const element of this.span(mention)) {
        element.dataset.role = role;
        this.lit.push(element);
      }
    }
    markCurrent([...this.badges.values()], this.anaphors.indexOf(anaphor), wasChosen);
  }

  draw(chosen, drawsAll) {
    if (!this.canvas.isConnected) return;
    const links = [];
    const add = (kind, anaphor, target, isFaint = false) => {
      if (!target) return;
      const [from, to] = [anaphor.mention, target].map((mention) => this.words[mention.head]);
      const lane = isFaint ? this.numbers.get(target.entity) : Number(kind === "gold");
      links.push({ kind, from, to, lane, isFaint });
    };
    const siblings = chosen ? predictedSiblings(chosen, this.model) : [];
    for (const anaphor of drawsAll ? this.anaphors : []) {
      if (anaphor === chosen || siblings.includes(anaphor)) continue;
      add("predicted", anaphor, chosenMention(anaphor, this.model), true);
    }
    for (const anaphor of drawsAll ? this.anaphors : []) {
      if (anaphor === chosen || isRight(anaphor, this.model)) continue;
      for (const target of goldMentions(anaphor)) add("gold", anaphor, target, true);
    }
    for (const sibling of siblings) add("sibling", sibling, chosenMention(sibling, this.model));
    if (chosen) {
      for (const target of goldMentions(chosen)) add("gold", chosen, target);
      add("predicted", chosen, chosenMention(chosen, this.model));
    }
    drawArrows(this.canvas, links, this.lines.firstChild.getBoundingClientRect().left);
  }
}
