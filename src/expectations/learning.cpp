#include "expectations/learning.h"

#include <algorithm>

#include "expectations/study.h"

namespace opvet {

void Learner::add(const Result& result, bool is_news) {
  // Of one operator. More would tell little, and take long.
  constexpr size_t kMostPasses = 12000;
  census_.add(result.line);
  if (result.verdict == Verdict::unchecked) return;
  if (result.verdict == Verdict::pass && ++passes_[result.op] > kMostPasses) return;
  samples_.push_back({result.line, result.verdict, is_news});
}

std::vector<Lesson> Learner::learn() {
  // With several jobs the order of results varies, and the file must not.
  std::ranges::sort(samples_, {}, [](const Sample& sample) {
    return std::pair(std::hash<std::string>()(sample.line), sample.verdict);
  });
  EntryIndex learned;
  std::vector<Lesson> lessons;
  // `wrong` comes before `imprecise`, which it covers.
  for (const Verdict verdict : {Verdict::crash, Verdict::hang, Verdict::error, Verdict::wrong,
                                Verdict::imprecise, Verdict::unstable, Verdict::declined}) {
    std::ranges::move(study(samples_, verdict, learned), std::back_inserter(lessons));
  }
  return with_allowances(std::move(lessons), samples_, census_);
}

}  // namespace opvet
