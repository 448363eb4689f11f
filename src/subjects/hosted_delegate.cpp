#include "subjects/hosted_delegate.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "graph/error.h"
#include "subjects/counting_delegate.h"
#include "subjects/subject.h"

namespace opvet {
namespace {

const char* or_empty(const char* text) { return text == nullptr ? "" : text; }

void print_error(const char* message) { std::fprintf(stderr, "%s\n", or_empty(message)); }

// A stable delegate may look for its other files in the folder that upstream's loader names here.
SharedLibrary load(const SubjectSpec& spec) {
  if (spec.kind == SubjectKind::stable) {
    setenv("TFLITE_STABLE_DELEGATE_LIBRARY_PATH", folder_of(spec.library).c_str(), 1);
  }
  return {spec.library, SharedLibrary::kDelegate};
}

}  // namespace

HostedDelegate::HostedDelegate(const SubjectSpec& spec) {
  if (spec.lent_delegate != nullptr) {
    create_ = [lent = spec.lent_delegate] { return static_cast<tflite::Delegate*>(lent); };
    destroy_ = [](tflite::Delegate*) {};
  } else {
    library_ = load(spec);
    spec.kind == SubjectKind::stable ? open_stable(spec) : open_external(spec);
  }
  try {
    kept_ = acquire();
  } catch (const StepFailed&) {
    fail("{} loads but creates no delegate: check its {} and its device", library_->path(),
         spec.kind == SubjectKind::stable ? "settings" : "options");
  }
  flags_ = flags_of(*kept_);
  if (spec.fresh_delegate) kept_.reset();
}

void HostedDelegate::open_stable(const SubjectSpec& spec) {
  const tflite::StableDelegate* stable = library_->entry_point(tflite::kStableDelegateSymbol);
  // The ABI is versioned semantically: only the first number breaks it.
  const std::string_view abi = or_empty(stable->abi_version);
  require(abi.starts_with(std::string_view(tflite::kStableAbiVersion, 2)),
          "{} has the stable delegate ABI version '{}', but opvet knows only {}", library_->path(),
          abi, tflite::kStableAbiVersion);
  const tflite::StableDelegatePlugin* plugin = stable->plugin;
  require(plugin != nullptr && plugin->create != nullptr && plugin->destroy != nullptr,
          "{} has no functions to create and destroy its delegate", library_->path());

  uint32_t root = 0;
  if (spec.settings.size() >= sizeof root) std::memcpy(&root, spec.settings.data(), sizeof root);
  require(root != 0 && root < spec.settings.size(), "a stable delegate needs its settings file");
  name_ = or_empty(stable->name);
  version_ = or_empty(stable->version);
  create_ = [plugin, root, settings = spec.settings] { return plugin->create(&settings[root]); };
  destroy_ = plugin->destroy;
}

void HostedDelegate::open_external(const SubjectSpec& spec) {
  const tflite::CreateExternalDelegate create =
      library_->entry_point(tflite::kCreateExternalDelegateSymbol);
  destroy_ = (*library_)[tflite::kDestroyExternalDelegateSymbol];
  name_ = library_->path().substr(library_->path().rfind('/') + 1);
  create_ = [create, options = spec.options] {
    std::vector<const char*> keys;
    std::vector<const char*> values;
    for (const auto& [key, value] : options) {
      keys.push_back(key.c_str());
      values.push_back(value.c_str());
    }
    return create(keys.data(), values.data(), keys.size(), print_error);
  };
}

std::shared_ptr<tflite::Delegate> HostedDelegate::acquire() {
  std::shared_ptr<tflite::Delegate> delegate = current_.lock();
  if (delegate != nullptr) return delegate;
  tflite::Delegate* created = create_();
  if (created == nullptr) throw StepFailed("the library created no delegate");
  delegate.reset(created, destroy_);
  current_ = delegate;
  return delegate;
}

}  // namespace opvet
