#include "worker/protocol.h"

#include <filesystem>
#include <fstream>
#include <random>

#include "subjects/support/sample_jobs.h"

namespace opvet::test {
namespace {

using wire::Kind;

template <class... Values>
Bytes frame(Kind kind, const Values&... values) {
  Bytes bytes;
  const auto allocate = [&](size_t size) {
    bytes.resize(size);
    return bytes.data();
  };
  wire::write_frame(allocate, kind, values...);
  return bytes;
}

Bytes joined(std::initializer_list<Bytes> pieces) {
  Bytes bytes;
  for (const Bytes& piece : pieces) bytes.insert(bytes.end(), piece.begin(), piece.end());
  return bytes;
}

class Protocol : public testing::Test {
 protected:
  Invocation right(int data_set) const { return {{{{2, 3}, sample_.expected[data_set][0]}}}; }
  static Bytes answer(const Invocation& invocation) {
    return frame(Kind::kInvocation, wire::kUnlikeEarlier, invocation);
  }
  static Bytes done() { return frame(Kind::kDone, Outcome{.delegated_nodes = 1}); }
  Bytes whole_answer() const {
    return joined({answer(right(0)), answer(right(1)), frame(Kind::kInvocation, 0), done()});
  }

  Outcome read(std::span<const uint8_t> stream) const {
    Outcome outcome;
    for (bool complete = false; !complete;) {
      const wire::Frame next = wire::first_frame(stream);
      complete = wire::read_answer(next, sample_.job, outcome);
      stream = stream.subspan(next.size());
    }
    return outcome;
  }

  // An executor whose worker says this once it is ready, whatever it is asked.
  std::unique_ptr<Executor> replaying(const Bytes& stream) const {
    const Bytes all = joined({Bytes(wire::kGreeting.begin(), wire::kGreeting.end()),
                              frame(Kind::kReady, wire::Ready()), stream});
    std::ofstream(recording_).write(reinterpret_cast<const char*>(all.data()), all.size());
    return make_worker_executor({}, {.worker = recording_, .launcher = "cat"});
  }
  void TearDown() override { std::filesystem::remove(recording_); }

  const Sample sample_ = addition({2, 3});
  const std::string recording_ = testing::TempDir() + "opvet-stream-" + std::to_string(getpid());
};

TEST_F(Protocol, RefusesAnswersThatDoNotFitTheJob) {
  ASSERT_TRUE(is_right(read(whole_answer()), sample_));
  const Bytes rest = joined({answer(right(1)), answer(right(0)), done()});
  const Bytes all = joined({answer(right(0)), answer(right(1)), answer(right(0))});
  const Bytes unfit[] = {
      joined({answer({{{{2, 3}, Bytes(23)}}}), rest}),
      joined({answer({{{{6}, Bytes(24)}}}), rest}),
      joined({answer({{{{-6}, {}}}}), rest}),
      joined({answer({}), rest}),
      joined({answer({right(0).outputs, 2, -1}), rest}),
      joined({answer({right(0).outputs, -1, 1}), rest}),
      joined({frame(Kind::kInvocation, 0), rest}),
      rest,
      joined({answer(right(0)), all, done()}),
      joined({all, frame(Kind::kDone, Outcome{.delegated_nodes = 0})}),
      joined({all, frame(Kind::kDone, Outcome{.status = Outcome::kHang})}),
      joined({all, frame(Kind::kReady, wire::Ready())}),
  };
  for (const Bytes& stream : unfit) EXPECT_THROW(read(stream), wire::Malformed) << &stream - unfit;
}

TEST_F(Protocol, ADamagedAnswerIsRefusedOrStillFitsTheJob) {
  std::minstd_rand random(1);
  const Bytes whole = whole_answer();
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    Bytes stream = whole;
    stream[random() % stream.size()] ^= 1 << random() % 8;
    try {
      for (const Invocation& invocation : read(stream).invocations) {
        ASSERT_EQ(invocation.outputs.size(), 1);
        ASSERT_EQ(invocation.outputs[0].bytes.size(), 24);
      }
    } catch (const wire::Malformed&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
}

TEST_F(Protocol, AnAnswerCutShortAnywhereIsMendedFromTheReport) {
  const Bytes whole = whole_answer();
  const wire::Report report{.ending = wire::Report::kDied,
                            .signal = "SIGSEGV",
                            .step = {Step::kPrepare},
                            .unsent_offset = frame(Kind::kReady, wire::Ready()).size(),
                            .unsent = whole};
  for (size_t sent = 0; sent <= whole.size(); sent += 3) {
    const auto executor =
        replaying(joined({{whole.begin(), whole.begin() + sent}, frame(Kind::kReport, report)}));
    executor->submit(sample_.job);
    executor->submit(sample_.job);
    ASSERT_TRUE(is_right(executor->take(), sample_)) << sent;
    ASSERT_TRUE(ended(executor->take(), Outcome::kCrash, "prepare")) << sent;
  }
}

TEST_F(Protocol, AGarbledAnswerIsItsJobsCrash) {
  const Bytes report = frame(Kind::kReport, wire::Report{.unsent_offset = ~uint64_t{0}});
  const uint64_t absurd_size = wire::header_word(Kind::kInvocation, size_t{1} << 39);
  const auto* header = reinterpret_cast<const uint8_t*>(&absurd_size);
  for (const Bytes& garbage : {Bytes(100, 0xEE), answer({}), Bytes(header, header + 8)}) {
    const Outcome outcome = run_on(*replaying(joined({garbage, report})), sample_);
    EXPECT_TRUE(ended(outcome, Outcome::kCrash, "answer"));
  }
}

}  // namespace
}  // namespace opvet::test
