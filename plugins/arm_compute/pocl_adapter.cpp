#include "pocl_adapter.h"

#include <arm_compute/core/CL/OpenCL.h>

#include <cstring>
#include <sstream>
#include <utility>

namespace {

void erase_all(std::string& text, const std::string& part) {
  for (size_t at = 0; (at = text.find(part, at)) != std::string::npos;) text.erase(at, part.size());
}

// The library refuses a device that needs the work to be a whole number of groups. PoCL does need
// that, but finds a fitting group by itself when it is given none.
void imitate_uneven_groups(arm_compute::CLSymbols& symbols) {
  symbols.clGetDeviceInfo_ptr = [real = symbols.clGetDeviceInfo_ptr](
                                    cl_device_id device, cl_device_info what, size_t room,
                                    void* value, size_t* size) {
    if (what != CL_DEVICE_EXTENSIONS) return real(device, what, room, value, size);
    size_t length = 0;
    if (const cl_int error = real(device, what, 0, nullptr, &length)) return error;
    std::string text(length, '\0');
    if (const cl_int error = real(device, what, length, text.data(), nullptr)) return error;
    text.insert(0, "cl_arm_non_uniform_work_group_size ");
    if (size != nullptr) *size = text.size();
    if (value != nullptr) std::memcpy(value, text.data(), std::min(room, text.size()));
    return CL_SUCCESS;
  };
  symbols.clBuildProgram_ptr = [real = symbols.clBuildProgram_ptr](
                                   cl_program program, cl_uint count, const cl_device_id* devices,
                                   const char* options, auto... rest) {
    std::string kept = options != nullptr ? options : "";
    erase_all(kept, "-cl-arm-non-uniform-work-group-size");
    return real(program, count, devices, kept.c_str(), rest...);
  };
  symbols.clEnqueueNDRangeKernel_ptr = [real = symbols.clEnqueueNDRangeKernel_ptr](
                                           cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                                           const size_t* offset, const size_t* work,
                                           const size_t* group, auto... rest) {
    for (cl_uint axis = 0; axis < rank && group != nullptr; ++axis) {
      if (work[axis] % group[axis] != 0) group = nullptr;
    }
    return real(queue, kernel, rank, offset, work, group, rest...);
  };
}

bool defines_itself(const std::string& line) {
  if (line.rfind("#define convert_", 0) != 0) return false;
  std::string directive;
  std::string name;
  std::string value;
  std::istringstream(line) >> directive >> name >> value;
  return name == value;
}

// The kernels define some built-in functions as themselves, which undoes PoCL's renaming of them.
void drop_self_referring_macros(arm_compute::CLSymbols& symbols) {
  symbols.clCreateProgramWithSource_ptr = [real = symbols.clCreateProgramWithSource_ptr](
                                              cl_context context, cl_uint count, const char** parts,
                                              const size_t* lengths, cl_int* error) {
    std::string source;
    for (cl_uint i = 0; i < count; ++i) {
      source.append(parts[i], lengths && lengths[i] ? lengths[i] : std::strlen(parts[i]));
    }
    std::istringstream lines(std::exchange(source, ""));
    for (std::string line; std::getline(lines, line);) {
      if (!defines_itself(line)) source.append(line).push_back('\n');
    }
    const char* text = source.c_str();
    return real(context, 1, &text, nullptr, error);
  };
}

}  // namespace

void adapt_to_pocl() {
  imitate_uneven_groups(arm_compute::CLSymbols::get());
  drop_self_referring_macros(arm_compute::CLSymbols::get());
}
