#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

namespace opvet {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  bool is_open() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

// Returns `result`. Throws Error, naming what could not be done and errno, if it is negative.
int checked(int result, const char* what);

// False if the stream broke.
bool write_all(int stream, std::span<const uint8_t> bytes);

// "SIGSEGV" or "exit 3", from a status of waitpid.
std::string describe_ending(int status);

// 0 if the system does not say.
uint64_t resident_bytes(pid_t process);

}  // namespace opvet
