#include "subjects/instruments.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <thread>

namespace opvet {
namespace {

constexpr int64_t kPages = 2000;
const int64_t kBytes = kPages * sysconf(_SC_PAGESIZE);

void touch_pages() {
  void* memory = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(memory, kBytes, MADV_NOHUGEPAGE);
  std::memset(memory, 1, kBytes);
  munmap(memory, kBytes);
}

TEST(Instruments, CountWhatAnotherThreadDoesAndNothingEarlier) {
  const Instruments instruments;
  // More than kPages where a sanitizer shadows them.
  const int64_t of_one_touch = instruments.measure([] { touch_pages(); }).counters.back();
  touch_pages();
  const Measurement measured = instruments.measure([] { std::thread(touch_pages).join(); });
  EXPECT_GT(measured.cpu_ns, 0);
  const int64_t page_faults = measured.counters.back();
  if (page_faults == kUnmeasured) GTEST_SKIP() << "this kernel allows no perf_event_open";
  EXPECT_GE(page_faults, kPages);
  EXPECT_LT(page_faults, 2 * of_one_touch);
}

TEST(MemoryGauge, RemembersThePeakSinceItWasMade) {
  touch_pages();
  const MemoryGauge gauge;
  ASSERT_TRUE(gauge.works());
  EXPECT_LT(gauge.highest_rise(), kBytes / 2);
  touch_pages();
  EXPECT_GT(gauge.highest_rise(), kBytes / 2);
  EXPECT_LT(gauge.rise(), kBytes / 2);
}

}  // namespace
}  // namespace opvet
