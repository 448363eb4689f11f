#include "bench/event.h"

#include "check/trial.h"

namespace opvet {

Event event_of(const Case& test_case, const Contenders& contenders) {
  Event event{.line = test_case.line,
              .is_case = true,
              .work = work_of(test_case),
              .threads = test_case.settings.integer("threads")};
  event.tasks.reserve(contenders.size());
  for (const Contender& contender : contenders) {
    // A large case's data is made and held once for each profile.
    const Profile& profile = contender.choice.profile;
    size_t twin = 0;
    while (contenders[twin].choice.profile != profile) ++twin;
    if (twin < event.tasks.size()) {
      event.tasks.push_back(event.tasks[twin]);
      continue;
    }
    const auto trial = std::make_shared<const Trial>(test_case, profile);
    event.tasks.push_back({.job = {trial, &trial->job()}, .judge = [trial](const Outcome& outcome) {
                             return trial->judge(outcome);
                           }});
  }
  return event;
}

}  // namespace opvet
