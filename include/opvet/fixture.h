// Turns a fixture class into a plug-in (C++17). See docs/plugins.md.
//
//   struct Relu : opvet::plugin::Fixture {
//     static Description describe() { return {"relu"}; }
//     void setup(const Call& call) { decline_unless(call.is("RELU"), "only RELU"); }
//     void run(const Call& call) { ... }
//   };
//   OPVET_PLUGIN(Relu)
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include "opvet/plugin.h"

namespace opvet::plugin {

struct Description {
  std::string name;
  std::string version;
  std::string device;
  bool emulated = false;
  std::string precision = "fp32";
  std::string rounding = "faithful";
  std::string traits;
};

// Thrown by `setup` for a case that the library does not take. Any other exception is a failure.
class Declined : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void decline_unless(bool condition, const std::string& reason) {
  if (!condition) throw Declined(reason);
}

class Tensor {
 public:
  explicit Tensor(const OpvetTensor& raw) : raw_(raw) {}

  const OpvetTensor& raw() const { return raw_; }
  bool present() const { return raw_.dl.ndim >= 0; }
  bool constant() const { return raw_.is_constant != 0; }
  bool quantized() const { return raw_.quantization.count != 0; }
  bool nchw() const { return raw_.layout == OPVET_LAYOUT_NCHW; }

  // As in case lines: "f32", "u8", "bool".
  std::string type() const {
    const DLDataType type = raw_.dl.dtype;
    return type.code > kDLFloat ? "bool" : "iuf"[type.code] + std::to_string(type.bits);
  }

  int rank() const { return raw_.dl.ndim; }
  int size(int axis) const { return static_cast<int>(raw_.dl.shape[axis]); }
  size_t elements() const {
    size_t count = 1;
    for (int axis = 0; axis < rank(); ++axis) count *= static_cast<size_t>(size(axis));
    return count;
  }
  size_t bytes() const { return (elements() * raw_.dl.dtype.bits + 7) / 8; }

  // Of an image, in either layout.
  int batch() const { return size(0); }
  int height() const { return size(nchw() ? 2 : 1); }
  int width() const { return size(nchw() ? 3 : 2); }
  int channels() const { return size(nchw() ? 1 : 3); }

  template <class Element = uint8_t>
  Element* data() const {
    return static_cast<Element*>(raw_.dl.data);
  }

 private:
  const OpvetTensor& raw_;
};

// Asking for an operand or parameter that the operator lacks throws std::out_of_range.
class Call {
 public:
  explicit Call(const OpvetCall& raw) : raw_(raw) {}

  bool is(std::string_view op) const { return op == raw_.op; }
  int threads() const { return raw_.threads; }
  bool has_input(int i) const { return i < raw_.input_count && input(i).present(); }
  Tensor input(int i = 0) const { return Tensor(raw_.inputs[below(raw_.input_count, i)]); }
  Tensor output(int i = 0) const { return Tensor(raw_.outputs[below(raw_.output_count, i)]); }

  std::string_view word(std::string_view name) const {
    const char* text = parameter(name).word;
    if (text == nullptr) throw std::out_of_range(std::string(name) + " is not a word");
    return text;
  }
  bool flag(std::string_view name) const { return word(name) == "on"; }
  double number(std::string_view name, int i = 0) const {
    const OpvetParameter& found = parameter(name);
    return found.numbers[below(found.count, i)];
  }
  int integer(std::string_view name, int i = 0) const { return static_cast<int>(number(name, i)); }

 private:
  int below(int64_t count, int i) const {
    if (i >= 0 && i < count) return i;
    throw std::out_of_range(std::string(raw_.op) + " has no item " + std::to_string(i) + " there");
  }

  const OpvetParameter& parameter(std::string_view name) const {
    for (int i = 0; i < raw_.parameter_count; ++i) {
      if (name == raw_.parameters[i].name) return raw_.parameters[i];
    }
    throw std::out_of_range(std::string(raw_.op) + " has no parameter " + std::string(name));
  }

  const OpvetCall& raw_;
};

// One object serves one case. A fixture adds `describe`, which is called once and may open the
// device, `setup` and `run`, and hides those of the following that it needs.
struct Fixture {
  using Call = plugin::Call;
  using Description = plugin::Description;
  using Tensor = plugin::Tensor;

  void upload(const Call& /*call*/) {}
  void sync() {}
  void download(const Call& /*call*/) {}
  int64_t device_nanoseconds() { return -1; }
  void teardown() {}
};

template <class Kernel>
class Exported {
 public:
  static OpvetStatus open(uint32_t abi_version, OpvetPlugin* plugin) {
    if (abi_version != OPVET_PLUGIN_ABI_VERSION) {
      return {OPVET_FAILED, "it was built with another release's opvet/plugin.h"};
    }
    return guarded([&] {
      static const Description about = Kernel::describe();
      plugin->description = {about.name.c_str(),  about.version.c_str(),   about.device.c_str(),
                             about.emulated,      about.precision.c_str(), about.rounding.c_str(),
                             about.traits.c_str()};
      plugin->setup = setup;
      plugin->run = [](void* kernel, const OpvetCall* call) {
        return guarded([&] { self(kernel).run(Call(*call)); });
      };
      plugin->sync = [](void* kernel) { return guarded([&] { self(kernel).sync(); }); };
      plugin->teardown = [](void* kernel) { std::unique_ptr<Kernel>(&self(kernel))->teardown(); };
      plugin->upload = [](void* kernel, const OpvetCall* call) {
        return guarded([&] { self(kernel).upload(Call(*call)); });
      };
      // Having one says that the library computes in memory of its own.
      if constexpr (!std::is_same_v<decltype(&Kernel::download), decltype(&Fixture::download)>) {
        plugin->download = [](void* kernel, const OpvetCall* call) {
          return guarded([&] { self(kernel).download(Call(*call)); });
        };
      }
      plugin->device_nanoseconds = [](void* kernel) { return self(kernel).device_nanoseconds(); };
    });
  }

 private:
  static Kernel& self(void* kernel) { return *static_cast<Kernel*>(kernel); }

  static OpvetStatus setup(const OpvetCall* call, void** kernel) {
    return guarded([&] {
      auto made = std::make_unique<Kernel>();
      made->setup(Call(*call));
      *kernel = made.release();
    });
  }

  template <class Work>
  static OpvetStatus guarded(const Work& work) {
    try {
      work();
      return {OPVET_OK, nullptr};
    } catch (const Declined& reason) {
      return {OPVET_DECLINED, kept(reason)};
    } catch (const std::exception& failure) {
      return {OPVET_FAILED, kept(failure)};
    }
  }

  static const char* kept(const std::exception& error) {
    static std::string message;
    return message.assign(error.what()).c_str();
  }
};

}  // namespace opvet::plugin

#define OPVET_PLUGIN(Kernel)                                                 \
  OpvetStatus opvet_plugin_open(uint32_t abi_version, OpvetPlugin* plugin) { \
    return opvet::plugin::Exported<Kernel>::open(abi_version, plugin);       \
  }
