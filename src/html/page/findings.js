// Findings, each with the picture of where its error lies.

const PREVIEWS = 3;
const LEAST_EXTENT = 0.6;

function errorMap(map, size) {
  // Cells are square until that would make the picture a sliver.
  const side = Math.min(size / Math.max(map.rows, map.columns), size / 4);
  const width = Math.max(side, size * LEAST_EXTENT / map.columns);
  const height = Math.max(side, size * LEAST_EXTENT / map.rows);
  const gap = Math.min(width, height) >= 3 ? 1 : 0;
  const cells = map.percent_wrong.map((percent, i) => {
    const [row, column] = [Math.floor(i / map.columns), i % map.columns];
    return svg("rect", {
      x: column * width, y: row * height, width: width - gap, height: height - gap,
      class: percent > 0 && "wrong", "fill-opacity": percent > 0 && 0.45 + 0.55 * percent / 100,
    }, svg("title", {}, `row ${row}, column ${column}: ${percent}% wrong`));
  });
  return svg("svg", { class: "error-map", role: "img", "aria-label": "Where the wrong elements lie",
                      width: width * map.columns, height: height * map.rows,
                      "shape-rendering": "crispEdges" }, cells);
}

function findingLabel(finding) {
  return html("p.row.small.quiet", {}, badge(finding.smallest.verdict),
              countOf(finding.count, "case"));
}

function findingCard(finding) {
  const map = finding.error_map;
  return html("article.card.finding", {},
    html("div.stack", {}, findingLabel(finding), html("h3", {}, finding.title),
      html("ul", {}, finding.details.map((sentence) => html("li", {}, sentence))),
      html("pre", { title: "The smallest case, after any that must run before it" },
           [...finding.sequence, finding.smallest.case].join("\n")),
      resultDetails(finding.smallest, finding.rerun),
      html("p.small.quiet", {}, "Reproducer: ", html("code", {}, finding.folder))),
    map && html("figure", {}, errorMap(map, 260), html("figcaption", {},
      html("div", {}, `↓ ${map.row_label || "one row"}`),
      html("div", {}, `→ ${map.column_label || "one column"}`),
      html("div", {}, html("i.dot", { "data-verdict": "wrong" }),
           "wrong; paler where only some are"))));
}

function findingPreviews({ findings }) {
  if (!findings.length) return "";
  return html("section.stack", {},
    html("div.row", {}, html("h2", {}, "Findings"),
      findings.length > PREVIEWS && html("a", { href: address("findings") }, `All ${findings.length}`)),
    html("div.previews", {}, findings.slice(0, PREVIEWS).map((finding) =>
      html("a.card.finding", { href: address("findings", { folder: finding.folder }) },
        html("div.stack", {}, findingLabel(finding), html("h3", {}, finding.title)),
        finding.error_map && errorMap(finding.error_map, 84)))));
}

function findingsView({ findings }, choices) {
  const chosen = findings.filter(({ folder }) => !choices.folder || folder === choices.folder);
  return html("section.stack", {},
    choices.folder && html("a", { href: address("findings") }, "All findings"),
    pagedList("div.stack", chosen, findingCard, 30).element);
}
