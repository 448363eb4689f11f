#include "kit/op_compat/group_run.h"

#include <algorithm>
#include <cstdio>
#include <map>

#include "check/run_state.h"
#include "graph/error.h"
#include "report/escape.h"

namespace opvet {
namespace {

// By then the test has failed, and each further hang would cost the whole time limit.
constexpr int kMostDeathsInAGroup = 5;

}  // namespace

std::vector<CaseGroup> group_cases(const Suite& suite) {
  std::map<std::pair<std::string_view, ElementType>, std::vector<size_t>> slots;
  for (size_t slot = 0; slot < suite.slots(); ++slot) {
    const auto [op, type] = suite.heading_at(slot);
    std::vector<size_t>& group = slots[{op != nullptr ? op->name : "GRAPH", type}];
    // Only a group's first case is drawn here, or with a filter those before it too.
    if (!group.empty() || suite.at(slot)) group.push_back(slot);
  }
  std::vector<CaseGroup> groups;
  for (auto& [name, members] : slots) {
    if (members.empty()) continue;
    groups.push_back(
        {std::string(name.first), std::string(name_of(name.second)), std::move(members)});
  }
  return groups;
}

GroupRun::GroupRun(const Suite& suite, const std::vector<const CaseGroup*>& groups,
                   const SubjectChoice& subject, const Selection& selection,
                   const CheckOptions& options, std::atomic<bool>& stop)
    : suite_(suite),
      subject_(subject),
      selection_(selection),
      gate_(options.gate, options.require_full_delegation),
      settings_(run_settings(subject, selection, options, gate_)),
      stop_(stop) {
  settings_.may_give_up = false;  // One operator's crashes must not end the other tests.
  settings_.skips = [this](const std::string& line) { return skips(line); };
  progress_.reserve(groups.size());
  for (const CaseGroup* group : groups) {
    progress_.push_back({group, group->slots.size()});
    for (const size_t slot : group->slots) places_.push_back({slot, &progress_.back()});
  }
  thread_ = std::async(std::launch::async, [this] { run(); });

  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return info_ || end_; });
  if (info_) return;
  if (end_->kind == RunEnd::kInterrupted) throw Interrupted();
  throw Error(end_->cause);
}

GroupRun::~GroupRun() { finish(); }

void GroupRun::run() {
  RunEnd end;
  try {
    const Suite ordered(places_.size(), [&](size_t position) { return draw(places_[position]); });
    const auto make_executor = [&] { return make_worker_executor(subject_.spec, subject_.worker); };
    end = run_suite(ordered, settings_, make_executor, *this, stop_);
  } catch (const std::exception& error) {
    end = {.kind = RunEnd::kBroken, .cause = error.what()};
  }
  const std::lock_guard lock(mutex_);
  end_ = std::move(end);
  changed_.notify_all();
}

// A run may ask for a case more than once, and gets the same answer.
std::optional<Case> GroupRun::draw(Place& place) {
  std::optional<Case> test_case = suite_.at(place.slot);
  const std::lock_guard lock(mutex_);
  if (place.fate == Place::kUndrawn) {
    Progress& progress = *place.progress;
    if (test_case && progress.deaths < kMostDeathsInAGroup) {
      place.fate = Place::kKept;
      running_.emplace(test_case->line, &progress);
    } else {
      place.fate = Place::kLeftOut;
      progress.outcome.abandoned += test_case.has_value();
      settle_one(progress);
    }
  }
  if (place.fate == Place::kLeftOut) return std::nullopt;
  return test_case;
}

GroupRun::Progress& GroupRun::take_running(const std::string& line) {
  const auto entry = running_.extract(line);
  require(!entry.empty(), "internal: no test holds the case '{}'", line);
  return *entry.mapped();
}

bool GroupRun::skips(const std::string& line) {
  if (!gate_.skips(line)) return false;
  const std::lock_guard lock(mutex_);
  Progress& progress = take_running(line);
  ++progress.outcome.skipped;
  settle_one(progress);
  return true;
}

void GroupRun::settle_one(Progress& progress) {
  if (--progress.unsettled == 0) changed_.notify_all();
}

void GroupRun::on_start(const SubjectInfo& subject) {
  const std::lock_guard lock(mutex_);
  assume_shipped(gate_, subject_, subject, selection_);
  info_ = subject;
  changed_.notify_all();
}

void GroupRun::on_result(const Result& result) {
  const std::lock_guard lock(mutex_);
  Progress& progress = take_running(result.line);
  const Ruling ruling = gate_.judge(result);
  progress.outcome.tally.add(result, ruling.fails);
  progress.outcome.known.add(result, ruling);
  progress.deaths += ruling.fails && is_death(result.verdict);
  settle_one(progress);
}

void GroupRun::on_notice(const std::string& text) {
  std::fprintf(stderr, "op_compat_test: %s\n", printable(text).c_str());
}

GroupOutcome GroupRun::wait_for(const CaseGroup& group) {
  std::unique_lock lock(mutex_);
  Progress& progress = *std::ranges::find(progress_, &group, &Progress::group);
  changed_.wait(lock, [&] { return progress.unsettled == 0 || end_; });
  if (progress.unsettled != 0) progress.outcome.cut_off = end_;
  return std::move(progress.outcome);
}

RunEnd GroupRun::finish() {
  {
    const std::lock_guard lock(mutex_);
    if (!end_ && std::ranges::any_of(progress_, &Progress::unsettled)) stop_ = true;
  }
  thread_.wait();
  return *end_;
}

}  // namespace opvet
