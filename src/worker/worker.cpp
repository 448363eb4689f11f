#include "worker/worker.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "graph/error.h"
#include "subjects/job_runner.h"
#include "subjects/log_clues.h"

namespace opvet {
namespace {

using namespace std::chrono_literals;

constexpr size_t kSmallestRead = size_t{64} << 10;
constexpr size_t kLargeJob = size_t{16} << 20;  // Its memory is not kept for the next one.
constexpr auto kLongestHoldBack = 2ms;          // Quick jobs share one write.
constexpr auto kMemoryCheckInterval = 100ms;

// Answers wait on the board, where they survive the worker's death.
class Outbox {
 public:
  Outbox(Board& board, int stream) : board_(board), stream_(stream) {}

  template <class... Values>
  void post(wire::Kind kind, const Values&... values) {
    claim();
    ByteQueue oversized;
    const auto allocate = [&](size_t size) {
      if (waiting() + size > sizeof board_.outbox) send_waiting();
      return size > sizeof board_.outbox ? oversized.extend(size) : board_.outbox + waiting();
    };
    framed_ += wire::write_frame(allocate, kind, values...);
    if (!oversized.empty()) send(oversized.bytes());
    board_.framed.store(framed_, std::memory_order_release);
    release();
  }

  void flush() {
    claim();
    send_waiting();
    release();
  }

 private:
  size_t waiting() const { return framed_ - sent_; }

  void claim() {
    Board::Sender sender = board_.sender;
    while (sender == Board::kSupervisor ||
           !board_.sender.compare_exchange_strong(sender, Board::kWorker)) {
      std::this_thread::sleep_for(100us);
      sender = board_.sender;
    }
    if (board_.sent == framed_) sent_ = framed_;
  }

  void release() { board_.sender.store(Board::kNobody, std::memory_order_release); }

  void send_waiting() {
    if (waiting() != 0) send({board_.outbox, waiting()});
  }

  // Waiting for opvet to read is not the subject's time.
  void send(std::span<const uint8_t> bytes) {
    const Step step = board_.step;
    board_.enter({});
    if (!write_all(stream_, bytes)) _exit(EXIT_FAILURE);
    sent_ = framed_;
    board_.sent.store(sent_, std::memory_order_release);
    board_.enter(step);
  }

  Board& board_;
  int stream_;
  uint64_t sent_ = 0;
  uint64_t framed_ = 0;
};

class Worker final : JobListener {
 public:
  explicit Worker(Workplace& place) : place_(place), outbox_(place.board, place.answers) {}

  void run() {
    if (open()) {
      serve();
      outbox_.flush();
    }
    place_.board.enter({Step::kClose});
    runner_.reset();
    place_.board.enter({});
  }

 private:
  bool open() {
    const wire::Open& request = place_.request;
    try {
      runner_.emplace(request.subject,
                      request.rehearse ? std::optional(request.own_kernels) : std::nullopt);
    } catch (const Error& error) {
      outbox_.post(wire::Kind::kRefused, std::string(error.what()), place_.log.take());
      outbox_.flush();
      return false;
    }
    wire::Ready ready{runner_->subject().info(), runner_->subject().own_kernels()};
    read_clues(place_.log.take(), ready.info);
    place_.board.enter({});
    outbox_.post(wire::Kind::kReady, ready);
    outbox_.flush();
    return true;
  }

  void serve() {
    const uint64_t memory_ceiling = resident_bytes(getpid()) + place_.request.recycle_growth;
    auto flushed = Clock::now();
    auto measured = flushed;
    while (place_.board.finish == 0 && !spoilt_) {
      if (!place_.inbox.has_frame()) {
        outbox_.flush();
        if (!place_.inbox.wait_for_frame()) return;
        flushed = Clock::now();
      }
      carry_out_next();

      const auto now = Clock::now();
      if (now - flushed > kLongestHoldBack) {
        outbox_.flush();
        flushed = now;
      }
      if (now - measured > kMemoryCheckInterval) {
        if (resident_bytes(getpid()) > memory_ceiling) return;  // opvet starts another worker.
        measured = now;
      }
    }
  }

  void carry_out_next() {
    enter({Step::kCompile}, 0);
    const size_t job_size = place_.inbox.read(wire::Kind::kJob, job_);
    output_size_ = 0;
    Outcome outcome = runner_->run(job_, *this);
    outcome.log = place_.log.take();
    read_clues(place_.request.subject.kind, outcome);
    if (job_size + output_size_ > kLargeJob) {
      job_ = {};
      runner_->trim();
    }
    // Idle first, or a death just after the answer would be blamed on the next job.
    place_.board.enter({});
    outbox_.post(wire::Kind::kDone, outcome);
  }

  void enter(Step step, int delegated_nodes) override {
    place_.board.delegated_nodes.store(delegated_nodes, std::memory_order_relaxed);
    place_.board.enter(step);
  }

  void finished(std::span<const Invocation> invocations) override {
    const Invocation& last = invocations.back();
    spoilt_ |= wire::spoils_worker(last);
    for (const Buffer& output : last.outputs) output_size_ += output.bytes.size();
    const int32_t same_as = std::ranges::find(invocations, last) - invocations.begin();
    if (same_as + 1 < std::ssize(invocations)) {
      outbox_.post(wire::Kind::kInvocation, same_as);
    } else {
      outbox_.post(wire::Kind::kInvocation, wire::kUnlikeEarlier, last);
    }
  }

  Workplace& place_;
  Outbox outbox_;
  std::optional<JobRunner> runner_;
  Job job_;  // Kept for its memory.
  size_t output_size_ = 0;
  bool spoilt_ = false;
};

// A process that the subject forks must not hold the streams open or write on the board. If it
// returns into the worker's code, it finishes after that job.
void disown_forks(Workplace& place) {
  static Workplace* const inherited = &place;
  pthread_atfork(nullptr, nullptr, [] {
    static bool disowned = false;
    if (std::exchange(disowned, true)) return;
    close(inherited->inbox.stream());
    close(inherited->answers);
    if (mmap(&inherited->board, sizeof(Board), PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED) {
      _exit(EXIT_FAILURE);
    }
    inherited->board.finish = 1;
  });
}

bool is_traced() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "TracerPid:") {
  }
  return status >> word && word != "0";
}

void wait_for_debugger() {
  static volatile std::sig_atomic_t waved_on = 0;
  std::signal(SIGUSR1, [](int) { waved_on = 1; });
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  fmt::print(stderr,
             "The worker waits for a debugger: gdb -p {0}\nTo go on without one: kill -USR1 {0}\n",
             getpid());
  while (waved_on == 0 && !is_traced()) std::this_thread::sleep_for(20ms);
}

}  // namespace

bool Inbox::wait_for_frame() {
  while (!has_frame()) {
    const size_t missing = wire::size_of_first_frame(queue_.bytes()) - queue_.size();
    const std::span<uint8_t> room = queue_.room(std::max(missing, kSmallestRead));
    const ssize_t count = ::read(stream_, room.data(), room.size());
    if (count > 0) {
      queue_.commit(count);
    } else if (count == 0 || errno != EINTR) {
      return false;
    }
  }
  return true;
}

void work(Workplace& place) {
  if (place.request.debug) {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    wait_for_debugger();
  } else {
    place.log.capture();
    std::signal(SIGXFSZ, SIG_IGN);  // The log is a file, so `ulimit -f` would kill for printing.
  }
  setvbuf(stdout, nullptr, _IONBF, 0);  // Or its text would come with some later job.
  disown_forks(place);
  std::ofstream("/proc/self/oom_score_adj")
      << 1000;  // Short of memory, the kernel kills this first.
#ifdef M_MMAP_THRESHOLD
  // Memory that goes back to the kernel after one job is faulted in again by the next.
  mallopt(M_MMAP_THRESHOLD, kLargeJob);
  mallopt(M_TRIM_THRESHOLD, 4 * kLargeJob);
#endif
  // An exception of the subject's must end the process as it would end an application.
  [&]() noexcept { Worker(place).run(); }();  // NOLINT(bugprone-exception-escape)
  _exit(EXIT_SUCCESS);
}

}  // namespace opvet
