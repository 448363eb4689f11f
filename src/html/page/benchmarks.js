// The times of `opvet bench`.

function spellTime(ns) {
  const unit = [1e3, 1e6, 1e9].filter((least) => Number(threeDigits(ns)) >= least).length;
  return `${threeDigits(ns / 1000 ** unit)} ${["ns", "µs", "ms", "s"][unit]}`;
}

const spellRatio = (ratio) => `${threeDigits(ratio)}×`;

const FIGURES = {
  median_ns: ["Median time", spellTime],
  gflops: ["GFLOP/s", threeDigits],
  gb_per_s: ["GB/s", threeDigits],
};

function benchmarkPlots(timed, seriesOf) {
  const point = (result, text) => ({ series: seriesOf(result),
                                     title: `${result.case}\n${result.subject}: ${text}` });
  const compared = timed.filter((result) => result.ratio);
  const baselines = [...new Set(compared.map((result) => result.baseline))];
  return html("div.plots", {},
    scatterPlot({
      title: "Throughput", across: { title: "Operations for each byte", spell: threeDigits },
      up: { title: "GFLOP/s", spell: threeDigits },
      points: timed.map((result) => ({ ...point(result, `${result.gflops} GFLOP/s`),
                                       x: result.gflops / result.gb_per_s, y: result.gflops })),
    }),
    scatterPlot({
      title: `Time over that of ${baselines.length > 1 ? "the first timed subject" : baselines[0]}`,
      across: { title: "Median time", spell: spellTime },
      up: { title: "← faster · slower →", spell: spellRatio }, even: 1,
      points: compared.map((result) => ({
        ...point(result, spellRatio(result.ratio)), x: result.median_ns, y: result.ratio,
        low: result.ratio_low, high: result.ratio_high })),
    }));
}

function timingRow(result, series, figure, longest) {
  const label = seriesKey(series, result.subject);
  const value = result[figure];
  if (value === undefined) {
    return html("div.timing", {}, label, html("span.quiet", {}, badge(result.verdict), " ",
                                              result.reason));
  }
  const share = (part) => `${Math.min(100, 100 * part / longest || 0)}%`;
  const ofMedian = figure === "median_ns";
  const ratio = ofMedian && result.ratio &&
    `${spellRatio(result.ratio)} (${[result.ratio_low, result.ratio_high]
      .map(threeDigits).join(" to ")}) `;
  return html("div.timing", {}, label,
    html("div.track", { style: hueOf(series) }, html("i", { style: `width: ${share(value)}` }),
      ofMedian && html(result.high_ns > longest ? "u.open" : "u",
                       { style: `left: ${share(result.low_ns)}; ` +
                                `right: calc(100% - ${share(result.high_ns)})` })),
    html("span", {}, FIGURES[figure][1](value),
         html("span.quiet", {}, result.noisy && " noisy", result.emulated && " emulated")),
    html("span.quiet", {}, ratio, ratio && html("b", {}, result.comparison)));
}

async function benchmarksView(report, choices, choose) {
  const results = [];
  for await (const block of caseBlocks(WORST_FIRST.toReversed())) {
    block.lines.forEach((_, i) => results.push(resultAt(block, i)));
  }
  const labels = report.subjects;
  const seriesOf = (result) => Math.max(0, labels.indexOf(result.subject));
  const plots = html("div");
  const bars = html("div");

  function draw() {
    const figure = choices.figure in FIGURES ? choices.figure : "median_ns";
    const terms = searchTerms(choices.q ?? "");
    const chosen = results.filter((result) =>
      terms.every(({ pattern, wanted }) => pattern.test(result.case) === wanted));
    const contest = ([line, rows]) => {
      const longest = 1.1 * Math.max(...rows.map((result) => result[figure] ?? 0));
      return html("div.contest", {}, html("code", {}, line),
        rows.toSorted((a, b) => seriesOf(a) - seriesOf(b))
          .map((result) => timingRow(result, seriesOf(result), figure, longest)));
    };
    plots.replaceChildren(benchmarkPlots(chosen.filter((result) => result.median_ns), seriesOf));
    bars.replaceChildren(pagedList("div.card.list",
      [...Map.groupBy(chosen, (result) => result.case)], contest, 100).element);
  }

  const set = (key) => (value) => { choose(key, value); draw(); };
  const emulated = new Set(results.filter((result) => result.emulated).map((result) =>
    `${result.subject} is emulated by ${result.emulated}, so its times are no device's.`));
  draw();
  return html("section.stack", {},
    html("div.row", {}, searchBox("Search case lines", choices.q, set("q")),
         labels.map((label, series) => seriesKey(series, label))),
    [...emulated].map((sentence) => html("p.quiet", {}, sentence)),
    plots,
    html("div.row", {}, html("h2", {}, "Each case"),
      menu("Figure", Object.entries(FIGURES).map(([key, [name]]) => [key, name]), choices.figure,
           set("figure")),
      html("span.small.quiet", {}, "Each case has its own scale. Whiskers are 99% intervals.")),
    bars);
}
