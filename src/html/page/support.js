// The support table, as a heat map.

const totalOf = (counts) => sum(Object.values(counts));
const failuresOf = (counts) => sum(FAILURES.map((verdict) => counts[verdict] ?? 0));

// Rounding never makes "some" look like none or all.
function percentOf(part, whole) {
  return part === whole ? 100 : Math.min(99, Math.max(1, Math.round(100 * part / whole)));
}

const heatOf = (percent) => Math.floor(percent / 25);

function failureMark(counts) {
  const failed = failuresOf(counts);
  const [verdict, sign] = failed === counts.imprecise ? ["imprecise", "≈"] : ["wrong", "✕"];
  return failed && html("b", { "data-verdict": verdict }, `${sign}${withCommas(failed)}`);
}

function supportCell(subject, op, type, counts) {
  if (!totalOf(counts)) return html("td");
  const percent = counts.pass && percentOf(counts.pass, totalOf(counts));
  const mark = failureMark(counts);
  const text = [percent && `${percent}%`, counts.unchecked && `?${withCommas(counts.unchecked)}`]
    .filter(Boolean).join(" ") || (!mark && "–");
  const title = `${op} ${type}: ` + Object.entries(counts)
    .map(([verdict, count]) => `${withCommas(count)} ${verdict}`).join(", ");
  return html("td", {}, html("a.cell", {
    href: address("cases", { op, type, subject }), title, "aria-label": title,
    "data-heat": percent && heatOf(percent),
  }, text && html("span", {}, text), mark));
}

function limitsOf(row) {
  const others = `No rule found for ${countOf(row.unexplained, "declined case")}`;
  if (!row.limits.length) return row.unexplained > 0 && html("span.quiet", {}, others);
  const evidence = (limit) => html("li", {}, limit.text, " ",
    html("span.quiet", {}, `(${countOf(limit.cases, "case")})`));
  return html("details", {},
    html("summary", {}, row.limits.map((limit) => limit.text).join("; ")),
    html("ul", {}, row.limits.map(evidence), row.unexplained > 0 && html("li.quiet", {}, others)));
}

function supportRow(table, row, columns) {
  return html("tr", {},
    html("th", { scope: "row" },
         html("a", { href: address("cases", { op: row.op, subject: table.subject }) }, row.op)),
    columns.map((i) => supportCell(table.subject, row.op, table.types[i], row.cells[i])),
    html(`td.words.precision.${row.looser ? "loose" : "quiet"}`, {}, row.precision),
    html("td.words.limits", {}, limitsOf(row)));
}

function supportLegend({ counts }) {
  const sample = (text, heat) => html("span.cell", { "data-heat": heat }, html("span", {}, text));
  const mark = (verdict, text) => html("span.cell", {}, html("b", { "data-verdict": verdict }, text));
  return html("div.row.legend.small.quiet.last", {},
    html("span", {}, [1, 25, 50, 75, 100].map((percent) => sample(`${percent}%`, heatOf(percent))),
         "accepted and right"),
    html("span", {}, sample("–"), "declined"),
    counts.unchecked && html("span", {}, sample("?n"), "unchecked"),
    html("span", {}, mark("imprecise", "≈n"), "imprecise"),
    html("span", {}, mark("wrong", "✕n"), "failed"));
}

const wasAccepted = (counts) => totalOf(counts) > (counts.declined ?? 0);

const ROW_FILTERS = {
  "": ["Accepted", wasAccepted],
  failing: ["With failures", (counts) => failuresOf(counts) > 0],
  all: ["All tested", (counts) => totalOf(counts) > 0],
};

function supportTable(table, choices) {
  const name = (choices.name ?? "").trim().toLowerCase();
  const [, wanted] = ROW_FILTERS[choices.rows] ?? ROW_FILTERS[""];
  const named = table.rows.filter((row) => row.op.toLowerCase().includes(name));
  const rows = named.filter((row) => row.cells.some(wanted));
  const columnsOf = (test) =>
    [...table.types.keys()].filter((i) => table.rows.some((row) => test(row.cells[i])));
  const accepted = columnsOf(wasAccepted);
  const columns = choices.rows === "all" ? columnsOf(wanted) : accepted;
  const never = (what, names) => wanted === wasAccepted && names.length > 0 &&
    html("p.card", {}, html("b", {}, `${what} never accepted: `), html("code", {}, names.join(", ")));
  return html("div.stack", {},
    html("p.quiet", {}, table.precision.join(" ")),
    rows.length > 0 && html("div.card.support", {}, html("table", {},
      html("thead", {}, html("tr", {}, html("th", {}, "Operator"),
        columns.map((i) => html("th.type", {}, table.types[i])),
        html("th", {}, "Precision"), html("th", {}, "Declined when any of these holds"))),
      html("tbody", {}, rows.map((row) => supportRow(table, row, columns))))),
    never("Types", table.types.filter((_, i) => !accepted.includes(i))),
    never("Operators", named.filter((row) => !rows.includes(row)).map((row) => row.op)));
}

function supportSection(report, choices, choose) {
  const body = html("div");
  const draw = () => body.replaceChildren(supportTable(
    report.tables.find(({ subject }) => subject === choices.subject) ?? report.tables[0], choices));
  const set = (key) => (value) => { choose(key, value); draw(); };
  draw();
  return html("section.stack", {},
    html("div.row", {}, html("h2", {}, "Support"),
      report.tables.length > 1 &&
        menu("Subject", report.tables.map(({ subject }) => [subject, subject]), choices.subject,
             set("subject")),
      menu("Rows", Object.entries(ROW_FILTERS).map(([key, [text]]) => [key, text]), choices.rows,
           set("rows")),
      html("div", {}, searchBox("Operator", choices.name, set("name"))),
      supportLegend(report)),
    body);
}
