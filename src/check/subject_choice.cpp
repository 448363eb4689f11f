#include "check/subject_choice.h"

#include <fmt/format.h>

#include <cstdlib>

#include "check/installation.h"
#include "graph/error.h"
#include "graph/text.h"
#include "settings/settings.h"
#include "settings/text_lines.h"

namespace opvet {
namespace {

SubjectKind parse_kind(std::string_view name) {
  const std::vector<std::string> names = subject_names();
  for (size_t i = 0; i < names.size(); ++i) {
    if (equal_ignoring_case(names[i], name)) return static_cast<SubjectKind>(i);
  }
  fail("unknown subject '{}'; the subjects are {}", name, fmt::join(names, ", "));
}

auto parse_options(std::string_view text, std::string_view flag) {
  std::vector<std::pair<std::string, std::string>> options;
  for (const std::string_view option : split(text, ";")) {
    if (trimmed(option).empty()) continue;
    const size_t colon = option.find(':');
    require(colon != option.npos && colon > 0, "{}: '{}' is not KEY:VALUE", flag, option);
    options.emplace_back(trimmed(option.substr(0, colon)), trimmed(option.substr(colon + 1)));
  }
  return options;
}

SubjectSpec named_subject(const SubjectFlags& flags) {
  const int named = !flags.subject.empty() + !flags.settings_file.empty() +
                    !flags.external_delegate_path.empty() + !flags.plugin.empty();
  require(named <= 1,
          "--subject, --stable_delegate_settings_file, --external_delegate_path and --plugin each "
          "name a subject; give only one");
  require(flags.external_delegate_options.empty() || !flags.external_delegate_path.empty(),
          "--external_delegate_options needs --external_delegate_path");
  if (!flags.settings_file.empty()) return read_settings_file(flags.settings_file);
  SubjectSpec spec;
  if (!flags.external_delegate_path.empty()) {
    spec.kind = SubjectKind::external;
    spec.library = flags.external_delegate_path;
    spec.options = parse_options(flags.external_delegate_options, "--external_delegate_options");
  } else if (!flags.plugin.empty()) {
    require(flags.runtime.empty(), "a plug-in needs no runtime; leave out --runtime");
    spec.kind = SubjectKind::plugin;
    // The loader would look for a bare name in the system's folders.
    spec.library = flags.plugin.find('/') == std::string::npos ? "./" + flags.plugin : flags.plugin;
  } else if (!flags.subject.empty()) {
    spec.kind = parse_kind(flags.subject);
    if (spec.kind == SubjectKind::gpu) spec.precision = Precision::fp16;
  }
  return spec;
}

void choose_npu(const SubjectFlags& flags, SubjectSpec& spec) {
  spec.plugin_dir = flags.plugin_dir;
  spec.dispatch_dir = flags.dispatch_dir;
  spec.options = parse_options(flags.npu_options, "--npu_options");
  require(spec.plugin_dir.empty() == spec.dispatch_dir.empty(),
          "--plugin_dir and --dispatch_dir go together; give both");
  if (!spec.plugin_dir.empty()) return;
  const std::string vendor = default_npu_vendor();
  require(!vendor.empty(),
          "no NPU plug-ins: give your vendor's --plugin_dir and --dispatch_dir, or run "
          "`{}` for Intel's on the CPU",
          npu_install_command());
  spec.plugin_dir = vendor + "/compiler";
  spec.dispatch_dir = vendor + "/dispatch";
  if (!spec.options.empty()) return;
  // OpenVINO's CPU device, which would otherwise choose bfloat16 where the processor has it.
  spec.options = {{"intel_openvino.graph.-1.graph_backend", "0"},
                  {"intel_openvino.configs_map.INFERENCE_PRECISION_HINT", "\"f32\""}};
  // The dispatch library loads the compiled model without that hint, so only this keeps it away.
  setenv("OV_CPU_MAX_ISA", "AVX2", 0);
}

// Added to the machine's own drivers, where VK_DRIVER_FILES would hide them.
void offer_software_gpu() {
  const std::string driver = software_gpu_driver();
  if (!driver.empty()) setenv("VK_ADD_DRIVER_FILES", driver.c_str(), 0);
}

Profile default_profile(const SubjectChoice& choice) {
  Profile profile{choice.spec.precision, choice.on_cpu() ? Rounding::strict : Rounding::faithful};
  // LiteRT's GPU kernels choose it for large 3x3 convolutions, by limits that vary with the device.
  if (choice.spec.kind == SubjectKind::gpu) add_trait(profile, "winograd");
  if (choice.spec.kind != SubjectKind::plugin) return profile;
  const SubjectInfo info = make_worker_executor(choice.spec, choice.worker)->info();
  try {
    if (!info.precision.empty()) profile.precision = parse_precision(info.precision);
    if (!info.rounding.empty()) profile.rounding = parse_rounding(info.rounding);
    for (const std::string_view trait : split(info.traits, ", ")) add_trait(profile, trait);
  } catch (const Error& error) {
    fail("the plug-in {} declares an {}", choice.spec.library, error.what());
  }
  return profile;
}

Profile choose_profile(const SubjectFlags& flags, const SubjectChoice& choice) {
  Profile profile = default_profile(choice);
  if (flags.allow_fp16) profile.precision = Precision::fp16;
  if (!flags.precision.empty()) profile.precision = parse_precision(flags.precision);
  require(!flags.allow_fp16 || profile.precision == Precision::fp16,
          "--allow_fp16_precision_for_fp32 means --precision fp16; give only one of them");
  if (!flags.rounding.empty()) profile.rounding = parse_rounding(flags.rounding);
  for (const std::string& trait : flags.traits) add_trait(profile, trait);
  return profile;
}

}  // namespace

std::vector<std::string> subject_names() {
  return {"xnnpack", "builtin", "reference", "gpu", "npu"};  // In SubjectKind's order.
}

SubjectChoice choose_subject(const SubjectFlags& flags, const std::atomic<bool>* stop) {
  SubjectChoice choice{named_subject(flags), flags.worker};
  choice.worker.stop = stop;
  SubjectSpec& spec = choice.spec;
  if (spec.kind == SubjectKind::npu) {
    choose_npu(flags, spec);
  } else {
    require(flags.plugin_dir.empty() && flags.dispatch_dir.empty() && flags.npu_options.empty(),
            "--plugin_dir, --dispatch_dir and --npu_options need --subject npu");
  }
  const bool local = flags.worker.launcher.empty();
  if (spec.kind == SubjectKind::gpu && local) offer_software_gpu();
  spec.runtime = flags.runtime;
  if (spec.runtime.empty() && spec.kind != SubjectKind::plugin) {
    spec.runtime = default_runtime();
    require(!spec.runtime.empty(), "no runtime: give yours with --runtime, or run `{}` for LiteRT",
            runtime_install_command());
  }
  spec.threads = flags.threads.value_or(spec.threads);
  spec.fresh_delegate = flags.fresh_delegate;
  if (choice.worker.worker.empty()) choice.worker.worker = default_worker_path();
  choice.profile = choose_profile(flags, choice);
  spec.precision = choice.profile.precision;
  return choice;
}

std::string describe(const SubjectInfo& info) {
  const auto joined = [](const std::string& first, const char* word, const std::string& second) {
    return first.empty() || second.empty() ? first + second : first + word + second;
  };
  std::string text = joined(info.name, " ", info.version);
  const std::string device = joined(info.backend, " on ", info.adapter);
  if (!device.empty()) text += " (" + device + ")";
  return text + ", " + joined(info.runtime, " ", info.runtime_version);
}

}  // namespace opvet
