// Making elements and formatting numbers. Strings only ever become text nodes, never markup.

const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Spells out invisible characters, and those that would reverse the text around them. */
function printable(text) {
  return String(text).replace(CONTROL, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

const isShown = (value) => value !== null && value !== undefined && value !== false;

function fill(element, ...children) {
  const nodes = document.createDocumentFragment();
  for (const child of children.flat(Infinity).filter(isShown)) {
    nodes.append(child instanceof Node ? child : printable(child));
  }
  element.replaceChildren(nodes);
  return element;
}

function makerOf(namespace) {
  return (selector, ...children) => {
    const [tag, ...classes] = selector.split(".");
    const element = document.createElementNS(namespace, tag);
    const attributes = children[0]?.constructor === Object ? children.shift() : {};
    for (const [name, value] of Object.entries(attributes)) {
      if (typeof value === "function") element.addEventListener(name, value);
      else if (isShown(value)) element.setAttribute(name, value);
    }
    if (classes.length) element.classList.add(...classes);
    return fill(element, children);
  };
}

/** html("td.number", { title: "...", click: handler }, ...children); attributes are optional. */
const html = makerOf("http://www.w3.org/1999/xhtml");
const svg = makerOf("http://www.w3.org/2000/svg");

function card(title, ...children) {
  return html("section.card", html("h2", title), children);
}

function table(kind, header, rows) {
  const head = html("thead", html("tr", header));
  return html("div.scroller", html(`table.${kind}`, head, html("tbody", rows)));
}

const column = (name, attributes = {}) => html("th", { scope: "col", ...attributes }, name);
const numberColumn = (name) => html("th.number", { scope: "col" }, name);
const rowName = (...children) => html("th", { scope: "row" }, children);
const numberCell = (...children) => html("td.number", children);
const note = (...children) => html("p.note", children);
const screenReaderText = (text) => html("span.screen-reader-only", text);

/**
 * A labelled drop-down list, to be filled by show(options, value) with [value, text] options.
 * The element stays the same, or the browser would forget the letters typed so far.
 */
function dropDown(label, choose) {
  const list = html("select", { id: `choose-${label.toLowerCase()}`, change: () => choose(list.value) });
  const field = html("span.field", html("label", { for: list.id }, label), list);
  let listed = null;
  field.show = (options, value) => {
    const key = JSON.stringify(options);
    if (key !== listed) fill(list, options.map(([name, text]) => html("option", { value: name }, text)));
    listed = key;
    if (list.value !== value) list.value = value;
    field.hidden = !options.length;
  };
  return field;
}

/** An element that is built again only when one of the values that it shows has changed. */
function cachedElement(selector, build) {
  const element = html(selector);
  let shown = null;
  element.show = (...values) => {
    if (shown?.every((value, at) => value === values[at])) return false;
    shown = values;
    fill(element, build(...values));
    return true;
  };
  return element;
}

function signed(value, digits) {
  const size = Math.abs(value).toFixed(digits);
  return Number(size) === 0 ? size : (value < 0 ? "−" : "+") + size;
}

const percent = (share) => (share === null ? "–" : (100 * share).toFixed(1));
const points = (change) => signed(100 * change, 1);
const between = (ends, format) => (ends ? `${format(ends[0])} to ${format(ends[1])}` : "no interval");
const pValue = (p) => (p < 0.001 ? "< 0.001" : p.toFixed(3));
const pStatement = (p) => `p ${p < 0.001 ? "" : "= "}${pValue(p)}`;
const whole = (number) => number.toLocaleString("en");
const counted = (number, thing) => `${whole(number)} ${thing}${number === 1 ? "" : "s"}`;
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const largest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
const smallest = (numbers) => numbers.reduce((a, b) => Math.min(a, b), Infinity);

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
