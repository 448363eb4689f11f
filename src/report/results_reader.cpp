#include "report/results_reader.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "graph/error.h"
#include "report/json_reading.h"
#include "report/line_reader.h"

namespace opvet {
namespace {

namespace fs = std::filesystem;

bool is_plain(JsonValue value) { return !value.is_object() && !value.is_array(); }

std::string plain_text(JsonValue value) {
  return value.is_string() ? std::string(std::string_view(value)) : simdjson::minify(value);
}

void flatten(JsonValue value, const std::string& name, RunHeader& header) {
  const std::string prefix = name.empty() ? "" : name + ".";
  if (is_plain(value)) {
    header.members.emplace_back(name, plain_text(value));
  } else if (value.is_object()) {
    for (const auto [key, member] : simdjson::dom::object(value)) {
      flatten(member, prefix + std::string(key), header);
    }
  } else {
    std::string joined;
    size_t index = 0;
    for (const JsonValue element : simdjson::dom::array(value)) {
      if (is_plain(element)) {
        joined.append(index == 0 ? "" : ",").append(plain_text(element));
      } else {
        flatten(element, prefix + std::to_string(index), header);
      }
      ++index;
    }
    if (!joined.empty()) header.members.emplace_back(name, joined);
  }
}

StoredInterval& filled(std::optional<StoredInterval>& interval) {
  return interval ? *interval : interval.emplace();
}

void read_added_member(std::string_view key, JsonValue value, StoredResult& row) {
  if (key == "known") row.ruling.known = std::string_view(value);
  if (key == "fails") row.ruling.fails = static_cast<bool>(value);
  if (key == "subject") row.subject = std::string_view(value);
  if (key == "median_ns") filled(row.time_ns).median = read_real(value);
  if (key == "low_ns") filled(row.time_ns).low = read_real(value);
  if (key == "high_ns") filled(row.time_ns).high = read_real(value);
  if (key == "ratio") filled(row.ratio).median = read_real(value);
  if (key == "ratio_low") filled(row.ratio).low = read_real(value);
  if (key == "ratio_high") filled(row.ratio).high = read_real(value);
  if (key == "baseline") row.baseline = std::string_view(value);
  if (key == "comparison") row.comparison = std::string_view(value);
  if (key == "emulated") row.emulated = std::string_view(value);
  if (key == "gflops") row.gflops = read_real(value);
  if (key == "gb_per_s") row.gigabytes_per_second = read_real(value);
  if (key == "noisy") row.noisy = static_cast<bool>(value);
}

std::string results_path(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored) ? (fs::path(path) / kResultsName).string() : path;
}

}  // namespace

const std::string& RunHeader::text(std::string_view name) const {
  static const std::string kNoText;
  const auto found = std::ranges::find(members, name, &std::pair<std::string, std::string>::first);
  return found == members.end() ? kNoText : found->second;
}

uint64_t RunHeader::number(std::string_view name, uint64_t otherwise) const {
  const std::string_view digits = text(name);
  std::from_chars(digits.begin(), digits.end(), otherwise);
  return otherwise;
}

RunHeader parse_header(std::string_view json, const std::string& source) {
  simdjson::dom::parser parser;
  JsonValue root;
  RunHeader header;
  if (parser.parse(json.data(), json.size()).get(root) == simdjson::SUCCESS) {
    flatten(root, "", header);
  }
  const uint64_t format = header.number("format", 0);
  require(header.text("tool") == "opvet" && format > 0,
          "{} is not a results file: it does not start with opvet's header", source);
  require(format <= kResultsFormat,
          "{} has format {}, from opvet {}, and this opvet reads up to format {}; use a newer one",
          source, format, header.text("version"), kResultsFormat);
  return header;
}

struct ResultsReader::State {
  explicit State(std::string file) : path(std::move(file)), lines(path) {}

  std::string path;
  LineReader lines;
  simdjson::dom::parser parser;
  RunHeader header;
  StoredResult row;
  uint64_t cases = 0;
  uint64_t whole_bytes = 0;
  bool truncated = false;
};

ResultsReader::ResultsReader(const std::string& path)
    : state_(std::make_unique<State>(results_path(path))) {
  const std::optional<std::string_view> first = state_->lines.next();
  require(first.has_value(), "{} is empty: its run did not start", state_->path);
  state_->header = parse_header(*first, state_->path);
  state_->whole_bytes = state_->lines.offset();
}

ResultsReader::ResultsReader(ResultsReader&&) noexcept = default;
ResultsReader& ResultsReader::operator=(ResultsReader&&) noexcept = default;
ResultsReader::~ResultsReader() = default;

const std::string& ResultsReader::path() const { return state_->path; }
const RunHeader& ResultsReader::header() const { return state_->header; }
uint64_t ResultsReader::cases() const { return state_->cases; }
bool ResultsReader::truncated() const { return state_->truncated; }
uint64_t ResultsReader::whole_bytes() const { return state_->whole_bytes; }

const StoredResult* ResultsReader::next() {
  static_assert(LineReader::kPadding >= simdjson::SIMDJSON_PADDING);
  State& state = *state_;
  const std::optional<std::string_view> line = state.lines.next();
  if (!line) return nullptr;
  auto parsed = state.parser.parse(line->data(), line->size(), false);
  if (parsed.error() != simdjson::SUCCESS && !state.lines.ended_with_newline()) {
    state.truncated = true;
    return nullptr;
  }
  static const StoredResult kBlank{};
  state.row = kBlank;  // Keeps the strings' memory.
  try {
    read_result(parsed.value(), state.row, [&](std::string_view key, JsonValue value) {
      require(key != "tool", "a second header; give each run's own file, not several joined");
      read_added_member(key, value, state.row);
    });
  } catch (const std::exception& error) {
    fail("{}:{}: not a result: {}", state.path, state.lines.number(), error.what());
  }
  state.row.ruling.fails |= is_failure(state.row.verdict) && state.row.ruling.known.empty();
  ++state.cases;
  state.whole_bytes = state.lines.offset();
  return &state.row;
}

std::optional<RunEnding> ResultsReader::ending() const {
  simdjson::dom::parser parser;
  try {
    const JsonValue mark = parser.load(fs::path(path()).replace_filename(kEndingName));
    if (std::string_view(mark["started"]) != header().text("started") ||
        static_cast<uint64_t>(mark["cases"]) != cases()) {
      return std::nullopt;
    }
    return RunEnding{.finished = static_cast<bool>(mark["finished"]),
                     .not_run = static_cast<uint64_t>(mark["not_run"]),
                     .skipped = static_cast<uint64_t>(mark["skipped"]),
                     .seconds = static_cast<double>(mark["seconds"]),
                     .problem = std::string(std::string_view(mark["problem"]))};
  } catch (const simdjson::simdjson_error&) {
    return std::nullopt;
  }
}

}  // namespace opvet
