#include "cases/suite.h"
#include "check/workload.h"
#include "graph/npy_writer.h"
#include "targets.h"
#include "tflite/model_writer.h"

namespace opvet::fuzz {
namespace {

// A run's first cases hold every operator and type, and some graphs.
std::vector<Case> small_cases() {
  constexpr size_t kSlots = 4000;
  constexpr size_t kMostElements = 600;
  const Suite suite({});
  std::vector<Case> cases;
  for (size_t slot = 0; slot < kSlots; ++slot) {
    std::optional<Case> drawn = suite.at(slot);
    const auto is_small = [](const Tensor& tensor) { return tensor.size() <= kMostElements; };
    if (drawn && std::ranges::all_of(drawn->blueprint.graph.tensors, is_small))
      cases.push_back(std::move(*drawn));
  }
  return cases;
}

}  // namespace

std::vector<Bytes> model_seeds() {
  std::vector<Bytes> models;
  for (const Case& test_case : small_cases()) {
    Bytes model = Workload(test_case, false, false).job.model;
    if (!model.empty()) models.push_back(std::move(model));
  }
  return models;
}

std::vector<Bytes> npy_seeds() {
  std::vector<Bytes> arrays;
  for (const TypeInfo& type : all_types()) {
    if (type.bits < 8) continue;
    for (const Shape& shape : {Shape{}, Shape{0}, Shape{5}, Shape{2, 3}, Shape{2, 1, 3, 2}}) {
      const auto file =
          to_npy(type.type, shape, Bytes(byte_size(type.type, element_count(shape)), 1));
      arrays.emplace_back(file.begin(), file.end());
    }
  }
  return arrays;
}

std::vector<Bytes> line_seeds() {
  std::vector<Bytes> lines;
  for (const Case& test_case : small_cases())
    lines.emplace_back(test_case.line.begin(), test_case.line.end());
  return lines;
}

}  // namespace opvet::fuzz
