#include "kit/builtin_params.h"

#include <algorithm>
#include <cstring>

#include "graph/error.h"
#include "graph/text.h"

namespace opvet::kit {
namespace {

// One letter for each member of the struct, and the field of the options table that it goes to:
//   b bool   i int   f float   e an enum   u an enum that begins with "unknown"   t TfLiteType
//   a eight ints, and how many of them count   p a count, and a pointer to that many floats
struct ParamsLayout {
  std::string_view operators;
  std::string_view members;
};

constexpr ParamsLayout kLayouts[] = {
    {"ADD SUB", "e0 b1"},
    {"ARG_MAX ARG_MIN SHAPE UNIQUE", "t0"},
    {"AVERAGE_POOL_2D L2_POOL_2D MAX_POOL_2D", "u0 i1 i2 i3 i4 e5"},
    {"BATCH_MATMUL", "b0 b1 b2"},
    {"BUCKETIZE", "p0"},
    {"CAST", "t0 t1"},
    {"CONCATENATION", "i0 e1"},
    {"CONV_2D", "u0 i1 i2 e3 i4 i5 t6"},
    {"CONV_3D CONV_3D_TRANSPOSE", "u0 i2 i3 i1 i6 i7 i5 e4"},
    {"CUMSUM RESIZE_NEAREST_NEIGHBOR", "b0 b1"},
    {"DEPTHWISE_CONV_2D", "u0 i1 i2 i3 e4 i5 i6"},
    {"DEPTH_TO_SPACE ONE_HOT SPACE_TO_DEPTH SPLIT SPLIT_V", "i0"},
    {"DIV L2_NORMALIZATION MUL", "e0"},
    {"FAKE_QUANT", "f0 f1 i2 b3"},
    {"FULLY_CONNECTED", "e0 e1 b2 b3 t4"},
    {"GATHER PACK REVERSE_SEQUENCE UNPACK", "i0 i1"},
    {"GELU MEAN REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PROD SPARSE_TO_DENSE SUM", "b0"},
    {"LEAKY_RELU SOFTMAX", "f0"},
    {"LOCAL_RESPONSE_NORMALIZATION", "i0 f1 f2 f3"},
    {"LSTM", "e0 f1 f2 e3 b4"},
    {"MIRROR_PAD", "u0"},
    {"RESHAPE SQUEEZE", "a0"},
    {"RESIZE_BILINEAR", "b2 b3"},
    {"STRIDED_SLICE", "i0 i1 i2 i3 i4 b5"},
    {"TRANSPOSE_CONV", "u0 i1 i2 e3 t4"},
};

class MemberReader {
 public:
  explicit MemberReader(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  template <class T>
  std::optional<T> next() {
    const size_t start = (end_ + alignof(T) - 1) / alignof(T) * alignof(T);
    end_ = start + sizeof(T);
    if (end_ > bytes_.size()) return std::nullopt;
    T value;
    std::memcpy(&value, &bytes_[start], sizeof(T));
    return value;
  }

 private:
  std::span<const uint8_t> bytes_;
  size_t end_ = 0;
};

void read_whole_number(char kind, uint8_t field, int value, Options& options) {
  if (kind == 'u') {
    require(value != 0, "its parameters leave the padding unknown");
    --value;
  } else if (kind == 't') {
    if (value == 0) return;  // kTfLiteNoType.
    value = static_cast<int>(type_with_runtime_code(value));
  }
  options.set({field, kind == 'i' ? Slot::kInt : Slot::kByte}, value);
}

void read_member(char kind, uint8_t field, MemberReader& reader, Options& options) {
  struct Ints {
    int32_t values[8];
    int count;
  };
  struct Floats {
    int count;
    const float* values;
  };
  if (kind == 'b') {
    if (const auto value = reader.next<uint8_t>()) options.set({field, Slot::kByte}, *value != 0);
  } else if (kind == 'f') {
    if (const auto value = reader.next<float>()) options.set({field, Slot::kFloat}, *value);
  } else if (kind == 'a') {
    const auto list = reader.next<Ints>();
    require(list && list->count >= 0 && list->count <= 8, "its parameters hold no list");
    if (list->count == 0) return;
    options.set({field, Slot::kInts},
                std::vector<double>(list->values, list->values + list->count));
  } else if (kind == 'p') {
    const auto list = reader.next<Floats>();
    require(list && (list->count == 0 || (list->count > 0 && list->values != nullptr)),
            "its parameters hold no list");
    options.set({field, Slot::kFloats},
                std::vector<double>(list->values, list->values + list->count));
  } else if (const auto value = reader.next<int>()) {
    read_whole_number(kind, field, *value, options);
  }
}

}  // namespace

ElementType type_with_runtime_code(int code) {
  const auto found = std::ranges::find(all_types(), code, &TypeInfo::runtime_code);
  require(found != all_types().end(), "opvet computes nothing with the TfLiteType {}", code);
  return found->type;
}

void read_builtin_params(const Operator& op, std::span<const uint8_t> params, Options& options) {
  const auto* layout = std::ranges::find_if(kLayouts, [&](const ParamsLayout& each) {
    return std::ranges::count(split(each.operators, " "), op.name) != 0;
  });
  if (layout == std::end(kLayouts)) {
    // The structs of operators without options hold one char.
    require(params.size() <= 1, "opvet reads no struct for it; give its options as fields");
    return;
  }
  MemberReader reader(params);
  for (const std::string_view member : split(layout->members, " ")) {
    read_member(member[0], member[1] - '0', reader, options);
  }
}

}  // namespace opvet::kit
