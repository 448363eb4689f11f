#include "check/lane.h"

#include <algorithm>
#include <utility>

#include "check/confirmation.h"
#include "check/model_dump.h"
#include "graph/error.h"
#include "worker/worker_executor.h"

namespace opvet {
namespace {

// With two cases in the window, the subject runs one while the oracle judges the other. More only
// spread the cost of waking the worker, so they are for cases that take less than kQuickCase.
constexpr size_t kMinWindow = 2;
constexpr size_t kMaxWindow = 32;
constexpr size_t kMaxWindowBytes = size_t{32} << 20;
constexpr std::chrono::milliseconds kQuickCase(10);

size_t bytes_of(const Job& job) {
  size_t bytes = job.model.size() + job.companion.size();
  for (const DataSet& data : job.data_sets) {
    for (const Buffer& input : data.inputs) bytes += input.bytes.size();
    for (size_t i = 0; i < data.output_shapes.size(); ++i) {
      bytes += byte_size(job.outputs[i].type, element_count(data.output_shapes[i]));
    }
  }
  return bytes;
}

// The first worker is open before any lane starts.
void open_beside_others(Executor& executor) {
  try {
    executor.info();
  } catch (const Error& error) {
    fail("a second worker does not open; use --jobs 1 if the device admits one process only: {}",
         error.what());
  }
}

}  // namespace

Lane::Lane(RunState& state, std::unique_ptr<Executor> executor)
    : state_(state), executor_(std::move(executor)) {}

void Lane::run() {
  try {
    if (state_.settings().jobs > 1) open_beside_others(*executor_);
    run_until_done();
    executor_->reset();
  } catch (const Interrupted&) {
    record_unconfirmed();
  } catch (const Error& error) {
    state_.abort(RunEnd::kBroken, error.what());
    record_unconfirmed();
  }
  record_incidents();
}

void Lane::run_until_done() {
  while (!state_.out_of_time()) {
    // Reruns take the worker away, so they wait until it has done what it was given.
    if (submitted_ == 0) confirm_failures();
    if (failures_.empty() && submitted_ <= window_limit_ / 2) fill_window();
    if (submitted_ == 0) return;
    take_one();
  }
  confirm_failures();
}

void Lane::fill_window() {
  while (window_.size() < window_limit_ && window_bytes_ < kMaxWindowBytes) {
    std::optional<Entry> entry = draw();
    if (!entry) break;
    window_bytes_ += entry->bytes;
    window_.push_back(std::move(*entry));
  }
  for (; submitted_ < window_.size(); ++submitted_) {
    executor_->submit(window_[submitted_].trial->job());
  }
}

std::optional<Lane::Entry> Lane::draw() {
  std::optional<RunState::Drawn> drawn = state_.draw();
  if (!drawn) return std::nullopt;
  const RunSettings& settings = state_.settings();
  Entry entry{.slot = drawn->slot, .line = drawn->test_case.line};
  const std::string& line = entry.line;
  try {
    entry.trial =
        std::make_unique<Trial>(std::move(drawn->test_case), settings.profile, settings.for_plugin);
  } catch (const std::exception& error) {
    fail("cannot make the case '{}': {}", line, error.what());
  }
  entry.bytes = bytes_of(entry.trial->job());
  if (!settings.dump_model_dir.empty() && !entry.trial->job().model.empty()) {
    entry.model = dump_model(settings.dump_model_dir, line, entry.trial->job().model);
  }
  return entry;
}

void Lane::take_one() {
  state_.report_waiting(window_.front().line);
  const Outcome outcome = take_unless_stopping(state_, *executor_);
  state_.report_waiting("");
  Entry entry = std::move(window_.front());
  window_.pop_front();
  --submitted_;
  window_bytes_ -= entry.bytes;
  entry.result = entry.trial->judge(outcome);
  adapt_window();

  if (!is_failure(entry.result.verdict) || !state_.settings().rerun_failures ||
      (!is_death(entry.result.verdict) && state_.knows(entry.result))) {
    record(entry);
  } else if (is_death(entry.result.verdict)) {
    // Nothing else may run, and be blamed, until the device is known to work.
    state_.suspect(entry.result.line);
    failures_.push_front(std::move(entry));
    confirm_failures();
  } else {
    failures_.push_back(std::move(entry));
  }
}

void Lane::adapt_window() {
  // What a killed run left unfinished lies within two windows.
  if (state_.settings().start_slowly && ++taken_ < 2 * kMaxWindow) return;
  const auto now = RunState::Clock::now();
  const bool quick = now - std::exchange(last_take_, now) < kQuickCase;
  window_limit_ = std::clamp(quick ? window_limit_ + 1 : window_limit_ / 2, kMinWindow, kMaxWindow);
}

void Lane::confirm_failures() {
  while (!failures_.empty()) {
    submitted_ = 0;
    Entry& first = failures_.front();
    state_.report_waiting(first.line);
    first.result = confirm_failure(state_, *executor_, *first.trial, first.result);
    state_.report_waiting("");
    Entry confirmed = std::move(first);
    failures_.pop_front();
    record(confirmed);
  }
}

void Lane::record(Entry& entry) {
  entry.result.model = std::move(entry.model);
  state_.record(entry.slot, entry.result);
  record_incidents();
}

void Lane::record_incidents() {
  for (const std::string& incident : executor_->take_incidents()) state_.record_incident(incident);
}

void Lane::record_unconfirmed() {
  // While the device may be wedged, only the case that did it can be blamed.
  const std::optional<std::string> suspect = state_.first_suspect();
  for (Entry& entry : failures_) {
    if (suspect && entry.result.line != *suspect && state_.settings().jobs > 1) continue;
    entry.result.reason += "; the run ended before this was confirmed";
    record(entry);
  }
}

}  // namespace opvet
