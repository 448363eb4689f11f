// The head of the page, and the choice of view.

function overview(report, choices, choose) {
  return html("div", {}, findingPreviews(report),
    report.tables.length ? supportSection(report, choices, choose) :
                           html("section", {}, "The run has no results."));
}

function runView({ header, notes }) {
  const part = (title, content) => html("section.stack", {}, html("h2", {}, title),
                                        html("div.card", {}, content));
  return html("div", {}, part("Run", members(header)),
    notes.length > 0 && part("Notes, where correct back ends may differ", notes.map(({ text, cases }) =>
      html("p", {}, html("a", { href: address("cases", { q: `"${text}"` }) }, countOf(cases, "case")),
           `: ${text}`))));
}

function viewsOf(report) {
  return [
    report.subjects.length && ["benchmarks", "Benchmarks", benchmarksView],
    ["overview", report.subjects.length ? "Support" : "Overview", overview],
    report.findings.length && ["findings", `Findings (${report.findings.length})`, findingsView],
    ["cases", "Cases", casesView],
    ["run", "Run", runView],
  ].filter(Boolean);
}

function showProblem(text) {
  byId("problems").append(html("p.problem", {}, text));
}

function drawHead({ header, title, setting, counts, problems }) {
  document.title = `${title} · opvet`;
  byId("command").textContent = header.command;
  byId("subject").textContent = title;
  byId("setting").textContent = setting.join(" · ");
  for (const [verdict, count] of Object.entries(counts)) {
    byId("tiles").append(html("a", { href: address("cases", { verdict }) },
      html("b", {}, withCommas(count)), html("i.dot", { "data-verdict": verdict }), verdict));
    byId("shares").append(html("i", { "data-verdict": verdict, style: `flex: ${count}` }));
  }
  problems.forEach(showProblem);
}

async function drawView(report) {
  const asked = location.hash;
  const [wanted, query] = asked.slice(1).split("?");
  const views = viewsOf(report);
  const [name, , draw] = views.find(([key]) => key === wanted) ?? views[0];
  byId("tabs").replaceChildren(...views.map(([key, label]) =>
    html("a", { href: address(key), "aria-current": key === name && "page" }, label)));
  const choices = Object.fromEntries(new URLSearchParams(query));
  const view = await draw(report, choices, (key, value) => {
    choices[key] = value;
    history.replaceState(null, "", address(name, choices));
  });
  if (location.hash !== asked) return;
  byId("view").replaceChildren(view);
  scrollTo(0, 0);
}

byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" :
                                   matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
});
addEventListener("unhandledrejection", ({ reason }) =>
  showProblem(`This report cannot be shown in full: ${reason.message}.`));

arrived("summary").then(unpack).then(async (report) => {
  drawHead(report);
  addEventListener("hashchange", () => drawView(report));
  await drawView(report);
  await arrived("end");
});
