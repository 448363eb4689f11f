#include "check/trial.h"

#include "cases/data.h"
#include "check/outcome_judge.h"
#include "check/workload.h"

namespace opvet {

struct Trial::State {
  State(Case given_case, const Profile& given_profile, bool for_plugins)
      : test_case(std::move(given_case)),
        profile(given_profile),
        data(test_case.settings.word<DataKind>("data")),
        workload(test_case, profile.precision != Precision::fp32, for_plugins) {}

  Case test_case;
  Profile profile;
  DataKind data;
  Workload workload;
};

Trial::Trial(Case test_case, const Profile& profile, bool for_plugins)
    : state_(std::make_unique<State>(std::move(test_case), profile, for_plugins)) {}

Trial::~Trial() = default;

const Job& Trial::job() const { return state_->workload.job; }

Result Trial::judge(const Outcome& outcome) const {
  const Case& test_case = state_->test_case;
  const auto graph_for = [&](size_t set) -> const Graph& {
    return state_->workload.graph_for(set);
  };
  const Exam exam{job(), graph_for, is_independent(state_->data),
                  state_->data == DataKind::special};
  Result result = judge_outcome(exam, outcome, state_->profile);
  result.line = test_case.line;
  result.op = operator_label(test_case);
  result.type = name_of(type_of(test_case));
  return result;
}

}  // namespace opvet
