#pragma once

#include <memory>

namespace opvet {

// Owns an object of a C library, with the library's function that destroys it.
template <class Object>
using Handle = std::unique_ptr<Object, void (*)(Object*)>;

}  // namespace opvet
