// The data follows the page in <script> elements, each of them JSON that is deflated and in base64.
// #summary comes first. Each .cases holds some thousand cases of one verdict, and is unpacked only
// when a view needs it. src/html/html_report.cpp and case_blocks.cpp write them.

async function unpack(element) {
  const text = atob(element.textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")))
    .json();
}

// An element once the browser has read all of it, which in a large file is long before the end.
async function arrived(id) {
  while (!byId(id)?.nextSibling && document.readyState === "loading") {
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
  if (!byId(id)?.nextSibling) throw new Error("the file is cut short");
  return byId(id);
}

const unpacked = new Map();

// Yields {lines, outcomes, outcome_of}: case i is lines[i] with outcomes[outcome_of[i]].
async function* caseBlocks(verdicts) {
  await arrived("end");
  for (const verdict of verdicts) {
    for (const element of document.querySelectorAll(`.cases[data-of="${verdict}"]`)) {
      if (!unpacked.has(element)) unpacked.set(element, unpack(element));
      yield unpacked.get(element);
    }
  }
}

const resultAt = (block, i) => ({ ...block.outcomes[block.outcome_of[i]], case: block.lines[i] });

const FAILURES = ["crash", "hang", "wrong", "error", "unstable", "imprecise"];
const WORST_FIRST = [...FAILURES, "unchecked", "declined", "pass"];
