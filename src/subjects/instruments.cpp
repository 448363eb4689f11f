#include "subjects/instruments.h"

#include <linux/perf_event.h>
#include <malloc.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <thread>

namespace opvet {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kLongestSpin = 50ms;

struct Event {
  uint32_t type;
  uint64_t number;
};

// In the order of kCounterNames.
constexpr Event kEvents[] = {{PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
                             {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
                             {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
                             {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
                             {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS}};
static_assert(std::size(kEvents) == kCounterNames.size());

std::vector<pid_t> other_threads() {
  std::vector<pid_t> threads;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    threads.push_back(std::stoi(entry.path().filename()));
  }
  std::erase(threads, gettid());
  return threads;
}

bool is_running(pid_t thread) {
  std::string line;  // TID (NAME) STATE ...
  std::getline(std::ifstream("/proc/self/task/" + std::to_string(thread) + "/stat"), line);
  return line.substr(line.rfind(')') + 1).starts_with(" R");
}

// User space only, which is all that the kernel's default setting allows.
int open_counter(Event event, pid_t thread) {
  perf_event_attr attributes{.type = event.type, .size = sizeof attributes, .config = event.number};
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  attributes.inherit = 1;
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  return syscall(SYS_perf_event_open, &attributes, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

struct Count {
  uint64_t events = 0;
  uint64_t enabled_ns = 0;
  uint64_t counting_ns = 0;  // Less, when events take turns on too few registers.
};

Count read_count(std::span<const int> descriptors) {
  Count total;
  for (const int descriptor : descriptors) {
    Count count;
    if (read(descriptor, &count, sizeof count) != sizeof count) return {};
    total = {total.events + count.events, total.enabled_ns + count.enabled_ns,
             total.counting_ns + count.counting_ns};
  }
  return total;
}

int64_t events_between(const Count& before, const Count& after) {
  if (after.counting_ns <= before.counting_ns) return kUnmeasured;
  return static_cast<double>(after.events - before.events) *
         (after.enabled_ns - before.enabled_ns) / (after.counting_ns - before.counting_ns);
}

// The process's clock lags by up to a scheduler tick for each thread that is running on another
// core. Reading that thread's own clock brings it up to date.
int64_t cpu_nanoseconds(std::span<const pid_t> threads) {
  constexpr unsigned kRunTimeOfThread = 6;
  timespec time{};
  for (const pid_t thread : threads) {
    clock_gettime(~static_cast<unsigned>(thread) << 3 | kRunTimeOfThread, &time);
  }
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

int64_t preemptions() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nivcsw;
}

int64_t status_bytes(std::string_view label) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(label)) return std::stoll(line.substr(label.size())) << 10;
  }
  return kUnmeasured;
}

}  // namespace

int64_t nanoseconds_of(FunctionRef<void()> work) {
  const auto start = Clock::now();
  work();
  return std::chrono::nanoseconds(Clock::now() - start).count();
}

Instruments::Instruments() {
  std::vector<pid_t> threads = other_threads();
  threads.push_back(gettid());
  for (size_t i = 0; i < counters_.size(); ++i) {
    for (const pid_t thread : threads) {
      const int descriptor = open_counter(kEvents[i], thread);
      if (descriptor >= 0) counters_[i].push_back(descriptor);
    }
  }
}

Instruments::~Instruments() {
  for (const std::vector<int>& descriptors : counters_) std::ranges::for_each(descriptors, close);
}

Measurement Instruments::measure(FunctionRef<void()> work) const {
  const std::vector<pid_t> threads = other_threads();
  std::array<Count, kCounterNames.size()> counts;
  std::ranges::transform(counters_, counts.begin(), read_count);
  const int64_t preempted = preemptions();
  const int64_t cpu = cpu_nanoseconds(threads);

  Measurement measured{.wall_ns = nanoseconds_of(work)};

  measured.cpu_ns = cpu_nanoseconds(threads) - cpu;
  measured.preemptions = preemptions() - preempted;
  for (size_t i = 0; i < counts.size(); ++i) {
    measured.counters[i] = events_between(counts[i], read_count(counters_[i]));
  }
  return measured;
}

MemoryGauge::MemoryGauge() {
#ifdef __GLIBC__
  malloc_trim(0);  // Or the subject could reuse freed memory without being seen to grow.
#endif
  constexpr char kResetPeak = '5';
  if (std::ofstream("/proc/self/clear_refs").put(kResetPeak).flush()) {
    start_ = status_bytes("VmRSS:");
  }
}

int64_t MemoryGauge::rise() const { return status_bytes("VmRSS:") - start_; }

int64_t MemoryGauge::highest_rise() const { return status_bytes("VmHWM:") - start_; }

void wait_for_idle_threads() {
  const std::vector<pid_t> threads = other_threads();
  const auto deadline = Clock::now() + kLongestSpin;
  while (std::ranges::any_of(threads, is_running) && Clock::now() < deadline) {
    std::this_thread::sleep_for(200us);
  }
}

}  // namespace opvet
