#include "settings/settings.h"

#include <flatbuffers/idl.h>

#include <algorithm>

#include "graph/error.h"
#include "graph/spelling.h"
#include "settings/layout.h"
#include "settings/text_file.h"

namespace opvet {
namespace {

constexpr int kGpuKind = 2;
constexpr int kXnnpackKind = 4;
constexpr int kXnnpackForceFp16 = 4;
constexpr int kGpuGoalAuto = 0;
constexpr int kGpuGoalPrecision = 1;
constexpr int kTpuHalfFloats = 3;

// A table read by field name. A table or field that is absent reads as empty or zero.
class Section {
 public:
  Section(const flatbuffers::StructDef* layout, const flatbuffers::Table* table)
      : layout_(layout), table_(table) {}

  template <class T>
  T scalar(const char* name) const {
    const auto* field = find(name);
    return field ? table_->GetField<T>(field->value.offset, 0) : 0;
  }

  bool flag(const char* name) const { return scalar<uint8_t>(name) != 0; }

  std::string text(const char* name) const {
    const auto* field = find(name);
    return field ? table_->GetPointer<const flatbuffers::String*>(field->value.offset)->str() : "";
  }

  Section section(const std::string& name) const {
    const auto* field = find(name);
    if (!field) return {nullptr, nullptr};
    return {field->value.type.struct_def,
            table_->GetPointer<const flatbuffers::Table*>(field->value.offset)};
  }

  std::vector<std::string> section_names() const {
    std::vector<std::string> names;
    for (const auto* field : layout_->fields.vec) {
      if (field->value.type.base_type == flatbuffers::BASE_TYPE_STRUCT) {
        names.push_back(field->name);
      }
    }
    return names;
  }

  const flatbuffers::FieldDef* find(const std::string& name) const {
    const auto* field = table_ ? layout_->fields.Lookup(name) : nullptr;
    return field && table_->CheckField(field->value.offset) ? field : nullptr;
  }

 private:
  const flatbuffers::StructDef* layout_;
  const flatbuffers::Table* table_;
};

void refuse_caches(const Section& settings, const std::string& name) {
  for (const std::string& section : settings.section_names()) {
    for (const char* key : {"model_token", "weight_cache_file_path"}) {
      require(!settings.section(section).find(key),
              "{}: {}.{} would make all cases share one compiled model; remove it", name, section,
              key);
    }
  }
}

bool allows_fp16(const Section& settings) {
  const Section gpu = settings.section("gpu_settings");
  const int gpu_goal = gpu.scalar<int>("inference_priority1");  // Overrides the older flag.
  const bool gpu_fp16 = gpu_goal == kGpuGoalAuto ? gpu.flag("is_precision_loss_allowed")
                                                 : gpu_goal != kGpuGoalPrecision;
  return gpu_fp16 ||
         (settings.section("xnnpack_settings").scalar<int>("flags") & kXnnpackForceFp16) != 0 ||
         settings.section("edgetpu_settings").scalar<int>("float_truncation_type") ==
             kTpuHalfFloats ||
         std::ranges::any_of(settings.section_names(), [&](const std::string& section) {
           return settings.section(section).flag("allow_fp16_precision_for_fp32");
         });
}

// The parser's "LINE: COLUMN: error: CAUSE", with the nearest name if the cause is an unknown one.
std::string parse_failure(const flatbuffers::Parser& parser) {
  const std::string& error = parser.error_;
  const std::string_view place = std::string_view(error).substr(0, error.find(':'));
  constexpr std::string_view kLabel = "error: ";
  const size_t label = error.find(kLabel);
  const std::string cause = error.substr(label == error.npos ? 0 : label + kLabel.size());
  std::vector<std::string> names;
  if (cause.starts_with("unknown field")) {
    for (const auto* table : parser.structs_.vec) {
      for (const auto* field : table->fields.vec) names.push_back(field->name);
    }
  } else if (cause.starts_with("unknown enum value")) {
    for (const auto* choices : parser.enums_.vec) {
      for (const auto* choice : choices->Vals()) names.push_back(choice->name);
    }
  }
  const std::string given = cause.substr(cause.rfind(' ') + 1);
  const bool misplaced = std::ranges::count(names, given) != 0;
  return fmt::format("line {}: {}{}", place, cause,
                     misplaced ? "; it belongs in another section" : did_you_mean(given, names));
}

}  // namespace

SubjectSpec parse_settings(const std::string& json, const std::string& name) {
  flatbuffers::Parser parser;
  if (!parser.Parse(kSettingsLayout) || !parser.ParseJson(json.c_str())) {
    fail("{} is not TFLiteSettings JSON: {}", name, parse_failure(parser));
  }
  const uint8_t* buffer = parser.builder_.GetBufferPointer();
  const Section settings(parser.root_struct_def_, flatbuffers::GetRoot<flatbuffers::Table>(buffer));
  refuse_caches(settings, name);

  SubjectSpec spec;
  spec.library = settings.section("stable_delegate_loader_settings").text("delegate_path");
  if (!spec.library.empty()) {
    spec.kind = SubjectKind::stable;
    spec.settings.assign(buffer, buffer + parser.builder_.GetSize());
    if (allows_fp16(settings)) spec.precision = Precision::fp16;
    return spec;
  }
  const int kind = settings.scalar<int>("delegate");
  require(kind == kXnnpackKind,
          "{} names no library; set stable_delegate_loader_settings.delegate_path{}", name,
          kind == kGpuKind ? ", or give --subject gpu for LiteRT's own GPU accelerator" : "");
  const Section xnnpack = settings.section("xnnpack_settings");
  require(xnnpack.scalar<int>("runtime_flags") == 0,
          "{}: xnnpack_settings.runtime_flags cannot be passed to the runtime's XNNPACK; remove it",
          name);
  spec.kind = SubjectKind::xnnpack;
  spec.threads = std::max(1, xnnpack.scalar<int>("num_threads"));
  spec.xnnpack_flags = xnnpack.scalar<uint32_t>("flags");
  if (spec.xnnpack_flags & kXnnpackForceFp16) spec.precision = Precision::fp16;
  return spec;
}

SubjectSpec read_settings_file(const std::string& path) {
  return parse_settings(read_text_file(path, 1), path);
}

}  // namespace opvet
