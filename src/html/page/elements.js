// Everything on the page is made here. Strings only ever become text nodes or attribute values, so
// no name or log can become markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === false) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

// html("p.quiet.small", {title: "..."}, children...). Children that are false or empty are left out.
function html(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag), { class: classes.join(" ") || undefined, ...attributes },
              children);
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const byId = (id) => document.getElementById(id);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const withCommas = (count) => count.toLocaleString("en-US");
const countOf = (count, noun) => `${withCommas(count)} ${noun}${count === 1 ? "" : "s"}`;
const badge = (verdict) => html("span.badge", { "data-verdict": verdict }, verdict);

// The address of a view. All that a reader chooses is in it, so it can be sent and gone back to.
function address(view, choices = {}) {
  const query = String(new URLSearchParams(Object.entries(choices).filter(([, value]) => value)));
  return `#${view}${query && "?"}${query}`;
}

function menu(label, options, chosen, onchange) {
  return html("select", { "aria-label": label, onchange: (event) => onchange(event.target.value) },
              options.map(([value, text]) =>
                html("option", { value, selected: value === chosen }, text)));
}

function searchBox(placeholder, value, oninput) {
  return html("input.search", { type: "search", placeholder, "aria-label": placeholder, value,
                                spellcheck: "false",
                                oninput: (event) => oninput(event.target.value) });
}

function members(object) {
  return html("dl", {}, Object.entries(object).map(([name, value]) =>
    [html("dt", {}, name.replaceAll("_", " ")), html("dd", {}, String(value))]));
}

// A list that draws its items a page at a time.
function pagedList(selector, items, draw, pageSize) {
  const list = html(selector);
  const more = html("button.more", { type: "button", onclick: () => show(pageSize) }, "Show more");
  let wanted = 0;
  function show(further = 0) {
    wanted += further;
    list.append(...items.slice(list.childElementCount, wanted).map(draw));
    more.hidden = items.length <= wanted;
  }
  show(pageSize);
  return { element: html("div.stack", {}, list, more), refresh: show };
}
