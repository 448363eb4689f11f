#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

#include "worker/worker.h"

namespace opvet {
namespace {

using namespace std::chrono_literals;
using wire::Report;

constexpr timespec kLookInterval{.tv_nsec = 25'000'000};
// A job whose answer nobody wants may still finish: a device killed at work may stay wedged.
constexpr Seconds kGraceForUnwantedJob = 2s;
constexpr Seconds kGraceWithoutOpvet = 500ms;

// Out of the way of a subject that closes or reuses the standard descriptors.
int move_aside(int stream) {
  const int moved = checked(fcntl(stream, F_DUPFD_CLOEXEC, 100), "take over stdin and stdout");
  const Descriptor nothing(checked(open("/dev/null", O_RDWR), "open /dev/null"));
  dup2(nothing.get(), stream);
  return moved;
}

Board& share_board() {
  void* memory =
      mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  checked(memory == MAP_FAILED ? -1 : 0, "share memory with the worker");
  return *new (memory) Board;
}

pid_t start_worker(Workplace& place) {
  const pid_t supervisor = getpid();
  const pid_t worker = checked(fork(), "start the worker");
  if (worker != 0) return worker;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != supervisor) _exit(EXIT_FAILURE);
  work(place);
}

void kill_children() {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    std::string line;  // PID (NAME) STATE PARENT ...
    std::getline(std::ifstream(entry.path() / "stat"), line);
    char state = 0;
    pid_t parent = 0;
    std::istringstream(line.substr(line.rfind(')') + 1)) >> state >> parent;
    if (parent == getpid()) kill(std::stoi(line), SIGKILL);
  }
}

// Whatever the subject forked has become this process's child, and so do their children in turn.
// One that is stuck in a driver cannot be killed, and is given up on.
void kill_descendants() {
  const auto deadline = Clock::now() + 2s;
  for (pid_t reaped = 0; (reaped = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (reaped != 0) continue;
    if (Clock::now() > deadline) return;
    kill_children();
    std::this_thread::sleep_for(1ms);
  }
}

class Watch {
 public:
  Watch(Workplace& place, pid_t worker) : place_(place), worker_(worker) {
    // SIGCHLD is let in only while waiting, so that it cuts the wait short and is never missed.
    std::signal(SIGCHLD, [](int) {});
    std::signal(SIGPIPE, SIG_IGN);
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, &while_waiting_);
    sigdelset(&while_waiting_, SIGCHLD);
  }

  // Returns once the worker is dead, or has been killed.
  Report wait() {
    Report report;
    int status = 0;
    while (waitpid(worker_, &status, WNOHANG) == 0) {
      if (const auto reason = reason_to_kill()) {
        kill(worker_, SIGKILL);
        report.ending = *reason;
        return report;
      }
      pause();
    }
    report.signal = describe_ending(status);
    const bool finished = status == 0 && place_.board.step.load().kind == Step::kIdle;
    report.ending = finished ? Report::kFinished : Report::kDied;
    return report;
  }

  // Whether the worker left a step in the moment between its time running out and the kill.
  bool moved_on() const { return place_.board.steps_entered != steps_entered_; }

 private:
  // It takes no data from the streams, only the news that they were closed.
  void pause() {
    pollfd streams[] = {{.fd = asked_to_finish_ ? -1 : place_.inbox.stream(), .events = POLLRDHUP},
                        {.fd = without_opvet_ ? -1 : place_.answers}};
    const auto before = Clock::now();
    ppoll(streams, std::size(streams), &kLookInterval, &while_waiting_);
    // Time in which this process was itself stopped or starved does not count.
    const Seconds passed = std::min<Seconds>(Clock::now() - before, 250ms);

    in_step_ += passed;
    if (asked_to_finish_) *asked_to_finish_ += passed;
    if (without_opvet_) *without_opvet_ += passed;
    if (streams[1].revents != 0) without_opvet_.emplace(0);
    if (streams[0].revents != 0) asked_to_finish_.emplace(0);
    if (asked_to_finish_ || without_opvet_) place_.board.finish = 1;
    place_.log.bound();
    send_held_answers();
  }

  // The worker would send them only after its present job, which may never end.
  void send_held_answers() {
    Board& board = place_.board;
    const uint64_t sent = board.sent;
    if (std::exchange(sent_at_last_look_, sent) != sent || board.unsent().empty()) return;
    pollfd stream{.fd = place_.answers, .events = POLLOUT};
    if (poll(&stream, 1, 0) <= 0 || stream.revents != POLLOUT) return;
    Board::Sender nobody = Board::kNobody;
    if (!board.sender.compare_exchange_strong(nobody, Board::kSupervisor)) return;
    const std::span<const uint8_t> frames = board.unsent();
    if (write_all(place_.answers, frames)) board.sent += frames.size();
    board.sender = Board::kNobody;
  }

  std::optional<Report::Ending> reason_to_kill() {
    const uint32_t entered = place_.board.steps_entered;
    if (std::exchange(steps_entered_, entered) != entered) in_step_ = {};
    const Step::Kind step = place_.board.step.load().kind;
    const wire::Open& request = place_.request;

    if (without_opvet_ > kGraceWithoutOpvet) return Report::kAbandoned;
    if (request.debug) return std::nullopt;
    if (step != Step::kIdle && in_step_.count() > request.timeout_seconds) return Report::kTimedOut;
    if (step != Step::kClose && step != Step::kOpen && asked_to_finish_ > kGraceForUnwantedJob &&
        in_step_ > kGraceForUnwantedJob) {
      return Report::kAbandoned;
    }
    if (resident_bytes(worker_) > memory_limit_) return Report::kOutOfMemory;
    return std::nullopt;
  }

  Workplace& place_;
  pid_t worker_;
  uint64_t memory_limit_ = place_.request.memory_limit != 0
                               ? place_.request.memory_limit
                               : uint64_t{1} * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2;
  sigset_t while_waiting_{};
  uint32_t steps_entered_ = 0;
  uint64_t sent_at_last_look_ = 0;
  // How long each has been so.
  Seconds in_step_{};
  std::optional<Seconds> asked_to_finish_;
  std::optional<Seconds> without_opvet_;
};

void read_board(const Board& board, Report& report) {
  report.step = board.step;
  report.delegated_nodes = board.delegated_nodes;
  report.unsent_offset = board.sent;
  const std::span<const uint8_t> unsent = board.unsent();
  report.unsent.assign(unsent.begin(), unsent.end());
}

}  // namespace

void supervise() {
  Workplace place{.inbox = Inbox(move_aside(STDIN_FILENO)),
                  .answers = move_aside(STDOUT_FILENO),
                  .board = share_board()};
  const auto* greeting = reinterpret_cast<const uint8_t*>(wire::kGreeting.data());
  if (!write_all(place.answers, {greeting, wire::kGreeting.size()})) return;
  if (!place.inbox.wait_for_frame()) return;
  place.inbox.read(wire::Kind::kOpen, place.request);

  const rlimit no_core_dumps{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_dumps);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::signal(SIGCHLD, SIG_DFL);  // A launcher may have left it ignored, which hides the status.

  place.board.enter({Step::kOpen});
  Watch watch(place, start_worker(place));
  Report report = watch.wait();
  kill_descendants();
  read_board(place.board, report);
  report.log = place.log.take();
  if (report.ending == Report::kTimedOut && watch.moved_on()) {
    report.ending = Report::kAbandoned;  // The step that it was killed in is not to blame.
    report.step = {};
  }

  ByteQueue frame;
  wire::write_frame([&](size_t size) { return frame.extend(size); }, wire::Kind::kReport, report);
  write_all(place.answers, frame.bytes());
}

}  // namespace opvet
