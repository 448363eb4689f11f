#pragma once

#include <optional>
#include <span>
#include <unordered_map>

#include "findings/condition.h"

namespace opvet {

// The features of many cases, a row for each.
class FeatureTable {
 public:
  struct Column {
    std::string name;
    Feature::Kind kind;
    float obscurity;
    std::vector<double> numbers;  // NaN where a row lacks it. Of words, a place in `words`.
    std::vector<std::string_view> words;
  };

  void add(const Features& features);

  size_t rows() const { return rows_; }
  const std::vector<Column>& columns() const { return columns_; }
  // Whether the condition holds of each row.
  std::vector<bool> where(const Condition& condition) const;

 private:
  std::vector<Column> columns_;
  std::unordered_map<std::string, size_t> places_;
  size_t rows_ = 0;
};

enum class Label : uint8_t { no, yes, unknown };

// The labels, with `unknown` wherever the condition does not hold.
std::vector<Label> labels_within(const FeatureTable& table, std::vector<Label> labels,
                                 const Condition& condition);

// The short condition that best sets the rows labelled `yes` apart from those labelled `no`. It
// bears with exceptions on both sides, so count them with `where` before you state it. A term is
// used only if it explains more than chance would, so the condition may have none. With an
// `anchor`, it holds of that row, which picks one of several causes.
Condition infer_condition(const FeatureTable& table, std::span<const Label> labels,
                          std::optional<size_t> anchor = {});

}  // namespace opvet
