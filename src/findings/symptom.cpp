#include "findings/symptom.h"

#include <array>

#include "graph/text.h"

namespace opvet {
namespace {

// Words in a reason, and the detail that they mean.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kMisbehaviours{
    {{" was changed", "an input"},
     {"memory beside", "memory beside an output"},
     {" has shape ", "shape"}}};

// "invoke" of "companion invoke 2".
std::string kind_of_step(std::string_view step) {
  for (const std::string_view word : split(step, " ")) {
    if (word != "companion") return std::string(word);
  }
  return "";
}

}  // namespace

Symptom symptom_of(const Result& result) {
  switch (result.verdict) {
    case Verdict::imprecise:
      return {result.verdict, result.flags};
    case Verdict::error:
      return {result.verdict, kind_of_step(result.step)};
    case Verdict::crash:
      return {result.verdict, result.signal};
    case Verdict::wrong:
      for (const auto& [words, detail] : kMisbehaviours) {
        if (result.reason.find(words) < result.reason.find(';')) {
          return {result.verdict, std::string(detail)};
        }
      }
      [[fallthrough]];
    default:
      return {result.verdict};
  }
}

std::string Symptom::phrase(bool plural) const {
  const std::string is = plural ? "are" : "is";
  const std::string s = plural ? "" : "s";
  switch (verdict) {
    case Verdict::imprecise:
      return is + " imprecise";
    case Verdict::error:
      return "fail" + s + (detail.empty() ? "" : " to " + detail);
    case Verdict::crash:
      return (plural ? "crash" : "crashes") + (detail.empty() ? "" : " with " + detail);
    case Verdict::hang:
      return "hang" + s;
    case Verdict::unstable:
      return is + " unstable";
    default:
      if (detail.empty()) return is + " wrong";
      return detail == "shape" ? "give" + s + " a wrong shape" : "write" + s + " to " + detail;
  }
}

}  // namespace opvet
