// Search over all cases.

const MOST_LISTED = 10000;

const inDigits = (value, digits) =>
  typeof value === "number" ? Number(value.toPrecision(digits)) : value;

function worstMembers({ got, expected, bound, index, output, invocation, outside, total }) {
  return {
    worst: `got ${inDigits(got, 10)}, expected ${inDigits(expected, 10)} ± ${inDigits(bound, 3)}`,
    at: `[${index}] of output ${output}, invocation ${invocation}`,
    outside: `${withCommas(outside)} of ${countOf(total, "element")}`,
  };
}

function resultDetails(result, rerun) {
  const { case: line, op, type, verdict, log, worst, nodes, delegated_nodes, ...rest } = result;
  if (delegated_nodes < nodes) rest.delegated = `${delegated_nodes} of ${countOf(nodes, "node")}`;
  return [
    members({ ...rest, ...(worst && worstMembers(worst)) }),
    log && html("pre", { title: "What the subject printed" }, log),
    rerun && html("pre.command", { title: "The command that runs it again" }, rerun),
  ];
}

function caseRow(result, rerun) {
  const command = rerun && `${rerun} --case '${result.case.replaceAll("'", "'\\''")}'`;
  const row = html("details.case", {}, html("summary", {}, badge(result.verdict),
    html("code", {}, result.case),
    html("span.quiet.small", {},
         [result.subject, result.known && "known", result.reason ?? result.note].filter(Boolean).join(": "))));
  const open = () => row.append(html("div.stack", {}, resultDetails(result, command)));
  row.addEventListener("click", open, { once: true });
  return row;
}

// Words and "quoted phrases", in any letter case. A leading minus excludes one.
function searchTerms(query) {
  return [...query.matchAll(/(-(?!-))?(?:"([^"]+)"?|(\S+))/g)].map(([, minus, phrase, word]) => ({
    wanted: !minus,
    pattern: new RegExp((phrase ?? word).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i"),
  }));
}

// Graphs share a row of the support table by their size.
function rowName(op) {
  return op.includes("+") ? `graphs of ${op.split("+").length}` : op;
}

// The positions in a block of the cases that match. An outcome is looked at once for all its cases.
function matchesIn(block, choices, terms) {
  const allows = (choice, value) => !choice || choice === value;
  const termsLeft = block.outcomes.map((outcome) => {
    if (!allows(choices.type, outcome.type) || !allows(choices.subject, outcome.subject) ||
        !allows(choices.op, rowName(outcome.op))) return null;
    if (!terms.length) return terms;
    const text = Object.values(outcome).filter((value) => typeof value === "string").join("\n");
    const found = terms.filter(({ pattern }) => pattern.test(text));
    return found.every(({ wanted }) => wanted) ? terms.filter((term) => !found.includes(term)) : null;
  });
  const positions = [];
  block.lines.forEach((line, i) => {
    const left = termsLeft[block.outcome_of[i]];
    if (left?.every(({ pattern, wanted }) => pattern.test(line) === wanted)) positions.push(i);
  });
  return positions;
}

function casesView(report, choices, choose) {
  const status = html("p.quiet", { id: "matches", role: "status" });
  const results = html("div");
  const total = totalOf(report.counts);

  async function search() {
    const terms = searchTerms(choices.q ?? "");
    const verdicts = choices.verdict === "failed" ? FAILURES :
      WORST_FIRST.filter((verdict) => !choices.verdict || verdict === choices.verdict);
    const blocks = [];
    const positions = [];
    const list = pagedList("div.card.list", positions,
                           ([block, i]) => caseRow(resultAt(blocks[block], i), report.rerun), 100);
    results.replaceChildren(list.element);
    status.textContent = "Searching…";
    let count = 0;
    let drawn = performance.now();
    for await (const block of caseBlocks(verdicts)) {
      if (performance.now() - drawn > 30) {
        await new Promise((resolve) => setTimeout(resolve));  // Lets keys and painting through.
        drawn = performance.now();
      }
      if (!list.element.isConnected) return;
      const matches = matchesIn(block, choices, terms);
      count += matches.length;
      for (const i of matches.slice(0, MOST_LISTED - positions.length)) {
        positions.push([blocks.length, i]);
      }
      blocks.push(block);
      list.refresh();
      status.textContent = `Searching… ${withCommas(count)} so far`;
    }
    if (!list.element.isConnected) return;
    status.textContent = `${withCommas(count)} of ${countOf(total, "case")}` +
      (count > MOST_LISTED ? `, of which the first ${withCommas(MOST_LISTED)} can be listed` : "");
  }

  const set = (key) => (value) => { choose(key, value); search(); };
  const filter = (key, label, values) => menu(label,
    [["", label], ...[...new Set(values)].map((value) => [value, value])], choices[key], set(key));
  queueMicrotask(search);
  return html("section.stack", {},
    html("div.row", {},
      searchBox('Search lines, reasons and logs: pad=same -weights "stride=2x2"', choices.q,
                set("q")),
      filter("verdict", "Any verdict",
             ["failed", ...WORST_FIRST.filter((verdict) => report.counts[verdict])]),
      filter("op", "Any operator", report.tables.flatMap(({ rows }) => rows.map(({ op }) => op))),
      filter("type", "Any type", report.tables.flatMap(({ types }) => types)),
      report.tables.length > 1 &&
        filter("subject", "Any subject", report.tables.map(({ subject }) => subject))),
    status, results);
}
