#include "worker/session.h"

#include <algorithm>
#include <limits>

#include "graph/error.h"

namespace opvet {
namespace {

using wire::Report;

// One write carries this many jobs, unless the worker may run out of work first.
constexpr size_t kJobsInBatch = 8;
constexpr size_t kBytesInBatch = size_t{256} << 10;
// What can be on its way to opvet, in the buffers of a launcher, when a worker is asked to finish.
constexpr size_t kMostInFlight = size_t{64} << 20;

// The last lines of `text`, set off below a message.
std::string quote_of(std::string_view text) {
  constexpr size_t kLongest = 2 << 10;
  text = text.substr(0, text.find_last_not_of(" \r\n") + 1);
  if (text.size() > kLongest) text = text.substr(text.size() - kLongest);
  std::string lines = text.empty() ? "" : "\n  ";
  for (const char letter : text) {
    if (letter == '\n') {
      lines += "\n  ";
    } else if (letter != '\r') {
      lines += static_cast<uint8_t>(letter) < ' ' || letter == '\x7F' ? ' ' : letter;
    }
  }
  return lines;
}

}  // namespace

Session::Session(const SubjectSpec& subject, WorkerSettings settings,
                 std::optional<OwnKernels> stand_in_for)
    : settings_(std::move(settings)), connection_(settings_) {
  const wire::Open request{.subject = subject,
                           .rehearse = stand_in_for.has_value(),
                           .own_kernels = stand_in_for.value_or(OwnKernels::kAreTheSubject),
                           .debug = settings_.debug,
                           .timeout_seconds = settings_.timeout_seconds,
                           .memory_limit = settings_.memory_limit,
                           .recycle_growth = settings_.recycle_growth};
  wire::write_frame([&](size_t size) { return connection_.outgoing.extend(size); },
                    wire::Kind::kOpen, request);
  connection_.send();
}

void Session::submit(const Job& job) {
  jobs_.push_back(&job);
  most_for_a_job_ = std::max<uint64_t>(
      most_for_a_job_, uint64_t{wire::longest_answer(job)} * (job.invocations.size() + 1));
  encode_jobs();
  if (unsent_ >= kJobsInBatch || 2 * unsent_ >= encoded_ ||
      connection_.outgoing.size() >= kBytesInBatch) {
    connection_.send();
    unsent_ = 0;
  }
}

// No more than one large job is held a second time.
void Session::encode_jobs() {
  ByteQueue& outgoing = connection_.outgoing;
  for (; encoded_ < jobs_.size() && outgoing.size() < kBytesInBatch; ++encoded_, ++unsent_) {
    wire::write_frame([&](size_t size) { return outgoing.extend(size); }, wire::Kind::kJob,
                      *jobs_[encoded_]);
  }
}

const wire::Ready& Session::wait_until_ready() {
  if (ready_) return *ready_;
  read_greeting();
  try {
    const auto frame = next_frame(wire::kLongestMessage, patience(1));
    if (!frame) fail("{}", describe_death());
    if (frame->kind == wire::Kind::kRefused) {
      std::string reason;
      std::string log;
      frame->read(reason, log);
      fail("{}{}", reason, quote_of(log));
    }
    wire::Ready ready;
    frame->read(ready);
    if (frame->kind != wire::Kind::kReady || ready.own_kernels > OwnKernels::kPreparedFirst) {
      throw wire::Malformed();
    }
    drop(*frame);
    return ready_.emplace(std::move(ready));
  } catch (const wire::Malformed&) {
    fail_connection("the worker sent nonsense while it opened the subject");
  }
}

void Session::read_greeting() {
  ByteQueue& incoming = connection_.incoming;
  while (!greeted_) {
    const std::string_view text(reinterpret_cast<const char*>(incoming.bytes().data()),
                                incoming.size());
    if (text.starts_with(wire::kGreeting)) {
      incoming.drop_front(wire::kGreeting.size());
      greeted_ = true;
    } else if (text.starts_with(wire::kGreeting.substr(0, wire::kGreeting.rfind(' '))) &&
               !wire::kGreeting.starts_with(text)) {
      fail("the worker {} is from another release of opvet: build both from the same source",
           settings_.worker);
    } else if (!wire::kGreeting.starts_with(text)) {
      fail_connection(
          fmt::format("something other than opvet-worker answered, and a launcher must print "
                      "nothing to stdout:{}\nIt was stopped",
                      quote_of(text.substr(0, text.find('\n')))));
    } else if (!receive(0, patience(1))) {
      fail_connection(fmt::format("the worker {} did not start", settings_.worker));
    }
  }
}

std::optional<Outcome> Session::take() {
  wait_until_ready();
  const Job& job = *jobs_.at(0);
  const size_t longest = wire::longest_answer(job);
  // Compiling, preparing, resizing, running and releasing, for two models and a rehearsal.
  const Seconds longest_silence = patience(12 + 4 * job.invocations.size());
  Outcome outcome;
  try {
    while (const auto frame = next_frame(longest, longest_silence)) {
      const bool complete = wire::read_answer(*frame, job, outcome);
      drop(*frame);
      if (!complete) continue;
      if (encoded_ == 0) throw wire::Malformed();
      jobs_.pop_front();
      --encoded_;
      spoilt_ = std::ranges::any_of(outcome.invocations, wire::spoils_worker);
      return outcome;
    }
  } catch (const wire::Malformed&) {
    garbled_ = true;
    if (!report_) read_report(longest);
  }
  if (!garbled_ && !report_->step.in_job()) return std::nullopt;
  blame(job, outcome);
  return outcome;
}

// Nothing once the worker is gone and all that it finished has been read. Throws Malformed.
std::optional<wire::Frame> Session::next_frame(size_t longest, Seconds patience) {
  const ByteQueue& incoming = connection_.incoming;
  while (!report_) {
    try {
      const size_t size = wire::size_of_first_frame(incoming.bytes());
      if (size > longest) throw wire::Malformed();
      if (size > incoming.size()) {
        if (receive(size - incoming.size(), patience)) continue;
      } else if (const wire::Frame frame = wire::first_frame(incoming.bytes());
                 frame.kind != wire::Kind::kReport) {
        return frame;
      }
    } catch (const wire::Malformed&) {  // NOLINT(bugprone-empty-catch)
      // Most likely a frame that the worker's death cut short. The report mends it.
    }
    read_report(longest);
  }
  if (incoming.empty()) return std::nullopt;
  return wire::first_frame(incoming.bytes());
}

void Session::drop(const wire::Frame& frame) {
  offset_ += frame.size();
  connection_.incoming.drop_front(frame.size());
}

// False at the end of the stream.
bool Session::receive(size_t wanted, Seconds patience) {
  for (;;) {
    encode_jobs();
    unsent_ = 0;
    switch (connection_.wait(wanted, patience)) {
      case Connection::kReceived:
        return true;
      case Connection::kEnded:
        return false;
      case Connection::kStopped:
        throw Interrupted();
      case Connection::kSilent:
        fail_connection(
            fmt::format("the connection to the worker was silent for {:.0f} s", patience.count()));
      case Connection::kAllSent:
        break;
    }
  }
}

// Reads to the end of the stream, and leaves in it the worker's whole frames and no more.
void Session::read_report(size_t most_bytes) {
  ByteQueue& incoming = connection_.incoming;
  connection_.close_outgoing();
  encoded_ = jobs_.size();
  while (receive(0, patience(2))) {
    if (incoming.size() > most_bytes + kMostInFlight) fail_connection("the worker sent nonsense");
  }
  Report report;
  try {
    const wire::Frame frame = wire::last_frame(incoming.bytes());
    frame.read(report);
    if (frame.kind != wire::Kind::kReport) throw wire::Malformed();
    incoming.truncate(incoming.size() - frame.size());
  } catch (const wire::Malformed&) {
    fail_connection("the connection to the worker was lost");
  }
  connection_.hang_up();

  // What came after `unsent_offset` is a part of `unsent`, or of a frame that was never finished.
  const uint64_t received = offset_ + incoming.size();
  if (report.unsent_offset <= received) {
    const uint64_t splice = std::max(report.unsent_offset, offset_);
    incoming.truncate(splice - offset_);
    const size_t known = std::min<uint64_t>(splice - report.unsent_offset, report.unsent.size());
    std::copy(report.unsent.begin() + known, report.unsent.end(),
              incoming.extend(report.unsent.size() - known));
  }
  report_ = std::move(report);
}

// The supervisor enforces the time limit. This is for when the supervisor is out of reach.
Seconds Session::patience(int steps) const {
  constexpr double kMargin = 10;
  return Seconds(settings_.debug ? std::numeric_limits<double>::infinity()
                                 : steps * settings_.timeout_seconds + kMargin);
}

void Session::blame(const Job& job, Outcome& outcome) {
  blamed_ = true;
  outcome.status = Outcome::kCrash;
  outcome.step = to_string(report_->step);
  outcome.signal = report_->signal;
  outcome.log = report_->log;
  outcome.delegated_nodes = std::clamp(report_->delegated_nodes, 0, job.node_count);
  if (garbled_) {
    report_->step = {};
    outcome.step = "answer";
    outcome.signal = "corruption";
    outcome.message = "the worker's answer was garbled, as by a write through a stray pointer";
  } else if (report_->ending == Report::kTimedOut) {
    outcome.status = Outcome::kHang;
    outcome.message = fmt::format("no end after {:g} s", settings_.timeout_seconds);
  } else if (report_->ending == Report::kOutOfMemory) {
    outcome.signal = "SIGKILL";
    outcome.message = "the worker was killed for using too much memory";
  } else {
    outcome.message = fmt::format("the worker died ({})", outcome.signal);
  }
}

std::string Session::describe_death() const {
  const Step step = report_->step;
  std::string what = fmt::format("crashed ({})", report_->signal);
  if (report_->ending == Report::kOutOfMemory) what = "used too much memory";
  if (report_->ending == Report::kTimedOut) {
    what = fmt::format("hung for {:g} s", settings_.timeout_seconds);
  }
  const char* when = "between two cases";
  if (step.kind == Step::kOpen) when = "while it was being opened";
  if (step.kind == Step::kClose) when = "while it was being closed";
  return fmt::format("the subject {} {}{}", what, when, quote_of(report_->log));
}

std::optional<std::string> Session::close() {
  const uint64_t furthest = offset_ + jobs_.size() * most_for_a_job_ + kMostInFlight;
  jobs_.clear();
  encoded_ = 0;
  if (!report_) {
    read_greeting();
    // The answers to forgotten jobs are of no use.
    ByteQueue& incoming = connection_.incoming;
    connection_.close_outgoing();
    while (receive(0, patience(2))) {
      if (offset_ > furthest) fail_connection("the worker sent nonsense");
      if (incoming.size() < 4 * wire::kLongestMessage) continue;
      offset_ += incoming.size() - wire::kLongestMessage;
      incoming.drop_front(incoming.size() - wire::kLongestMessage);
    }
    read_report(0);
  }
  if (blamed_ || spoilt_ || report_->step.in_job() || report_->ending == Report::kFinished ||
      report_->ending == Report::kAbandoned) {
    return std::nullopt;
  }
  return describe_death();
}

void Session::fail_connection(std::string_view what) {
  const std::string ending = connection_.hang_up();
  if (settings_.stop != nullptr && *settings_.stop) throw Interrupted();
  fail("{} ({} ended with {}){}", what, settings_.launcher.empty() ? "it" : "the launcher", ending,
       quote_of(connection_.complaints()));
}

}  // namespace opvet
