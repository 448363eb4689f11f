#include "process_faults.h"

#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <new>

namespace opvet::faulty {
namespace {

constexpr int kMostLeakedMegabytes = 512;

void print(const std::string& text) {
  for (std::FILE* stream : {stdout, stderr}) {
    std::fwrite(text.data(), 1, text.size(), stream);
    std::fflush(stream);
  }
}

void flood(int megabytes) {
  const std::string line = std::string(1023, 'x') + '\n';
  for (int i = 0; i < megabytes * 1024; ++i) print(line);
}

// False if the system refuses.
bool leak(int megabytes) {
  static int leaked = 0;
  for (int i = 0; i < megabytes && leaked < kMostLeakedMegabytes; ++i, ++leaked) {
    // Mapped, as a driver would: no compiler removes it, and no leak checker fails the test.
    const void* block = mmap(nullptr, 1 << 20, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (block == MAP_FAILED) return false;
  }
  return true;
}

void leave_child(const Settings& settings) {
  const pid_t child = fork();
  if (child == 0) {
    setsid();
    sleep(settings.seconds);
    _exit(0);
  }
  log_event(settings, "fork", child);
}

void wedge_device(const Settings& settings) {
  if (!settings.wedge_file.empty()) std::ofstream(settings.wedge_file) << "wedged\n";
}

}  // namespace

void harm_process(const Settings& settings) {
  switch (settings.fault) {
    case Fault::segfault:
      wedge_device(settings);
      std::signal(SIGSEGV, SIG_DFL);  // A sanitizer's handler would turn it into an exit.
      std::raise(SIGSEGV);
      break;
    case Fault::abort:
      wedge_device(settings);
      std::abort();
    case Fault::exit:
      wedge_device(settings);
      std::exit(settings.status);
    case Fault::hang:
      wedge_device(settings);
      for (unsigned left = settings.seconds; left > 0;) left = sleep(left);
      break;
    case Fault::exhaust:
      wedge_device(settings);
      if (!leak(settings.megabytes)) throw std::bad_alloc();
      std::raise(SIGKILL);
      break;
    case Fault::print:
      print(settings.text + '\n');
      break;
    case Fault::flood:
      flood(settings.megabytes);
      break;
    case Fault::close_stdout:
      close(STDOUT_FILENO);
      break;
    case Fault::close_all:
      closefrom(STDIN_FILENO);
      break;
    case Fault::stop:
      std::raise(SIGSTOP);
      break;
    case Fault::fork:
      leave_child(settings);
      break;
    case Fault::leak:
      leak(settings.megabytes);
      break;
    default:
      break;
  }
}

void log_event(const Settings& settings, std::string_view event, int process) {
  if (settings.log_file.empty()) return;
  std::ofstream(settings.log_file, std::ios::app) << event << ' ' << process << '\n';
}

}  // namespace opvet::faulty
