#include "review/change.h"

#include <cmath>

#include "bench/statistics.h"

namespace opvet {

Change change_of(Verdict before, Verdict after) {
  if (before == after) return Change::none;
  if (is_failure(after)) {
    if (!is_failure(before)) return Change::newly_failing;
    // The graver verdicts have no order: one stray write can end as any of them.
    const bool graver = before == Verdict::imprecise && after != Verdict::unstable;
    return graver ? Change::failing_worse : Change::failing_otherwise;
  }
  if (after == Verdict::declined) {
    return is_failure(before) ? Change::declined_not_failing : Change::newly_declined;
  }
  if (before == Verdict::declined) return Change::newly_accepted;
  if (after == Verdict::unchecked) return Change::newly_unchecked;
  return is_failure(before) ? Change::fixed : Change::none;
}

Change change_of(const StoredInterval& before, const StoredInterval& after, double margin) {
  const Interval ratio{after.median / before.median, std::max(after.low, 0.0) / before.high,
                       before.low > 0 ? after.high / before.low : INFINITY};
  const Comparison comparison = compare(ratio, margin);
  if (comparison == Comparison::slower) return Change::slower;
  return comparison == Comparison::faster ? Change::faster : Change::none;
}

}  // namespace opvet
