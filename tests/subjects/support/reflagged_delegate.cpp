// The external delegate in the library that the first option names, given the flags in the second
// and the options after that. It takes nothing while the first tensor has three axes.
#include <dlfcn.h>

#include <utility>

#include "subjects/tflite_abi.h"

namespace tflite = opvet::tflite;

namespace {

void* library = nullptr;
decltype(tflite::Delegate::prepare) take_nodes = nullptr;

tflite::Status take_nodes_by_rank(tflite::Context* context, tflite::Delegate* delegate) {
  return context->tensors[0].dims->size == 3 ? tflite::Status::kOk : take_nodes(context, delegate);
}

}  // namespace

extern "C" tflite::Delegate* tflite_plugin_create_delegate(const char* const* keys,
                                                           const char* const* values, size_t count,
                                                           tflite::ErrorReporter report_error) {
  library = dlopen(values[0], RTLD_LAZY);
  const auto create = reinterpret_cast<tflite::CreateExternalDelegate>(
      dlsym(library, tflite::kCreateExternalDelegateSymbol));
  tflite::Delegate* delegate = create(keys + 2, values + 2, count - 2, report_error);
  delegate->flags = std::atoi(values[1]);
  take_nodes = std::exchange(delegate->prepare, take_nodes_by_rank);
  return delegate;
}

extern "C" void tflite_plugin_destroy_delegate(tflite::Delegate* delegate) {
  reinterpret_cast<tflite::DestroyExternalDelegate>(
      dlsym(library, tflite::kDestroyExternalDelegateSymbol))(delegate);
}
