#include "graph/spelling.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

namespace opvet {
namespace {

std::string letters_of(std::string_view name) {
  std::string letters;
  for (const unsigned char c : name) {
    if (c != '-' && c != '_') letters += static_cast<char>(std::tolower(c));
  }
  return letters;
}

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = std::exchange(diagonal, row[i]) + (letter == b[i - 1] ? 0 : 1);
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string did_you_mean(std::string_view given, const std::vector<std::string>& names) {
  constexpr size_t kMostEdits = 3;
  const std::string letters = letters_of(given);
  size_t too_far = std::min(letters.size() / 3, kMostEdits) + 1;
  std::string question;
  for (const std::string& name : names) {
    if (letters.size() > name.size() + kMostEdits) continue;
    if (const size_t edits = edit_distance(letters, letters_of(name)); edits < too_far) {
      too_far = edits;
      question = "; did you mean " + name + "?";
    }
  }
  return question;
}

}  // namespace opvet
