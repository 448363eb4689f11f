#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <string>

#include "worker/executor.h"

namespace opvet {

struct WorkerSettings {
  std::string worker;           // Path of opvet-worker on the worker's machine.
  std::string launcher;         // A shell command to put before it; empty to start it directly.
  double timeout_seconds = 60;  // For each step.
  bool debug = false;           // Live output, no watchdog, and wait for a debugger.
  const std::atomic<bool>* stop = nullptr;  // Once set, calls that wait throw Interrupted.
  uint64_t memory_limit = 0;  // Bytes past which a worker is killed. 0 is half of its machine's.
  uint64_t recycle_growth = uint64_t{200} << 20;  // Bytes kept between jobs that get it replaced.
};

class Interrupted : public std::exception {};

// An executor whose subject lives in a supervised worker process, started on first use.
std::unique_ptr<Executor> make_worker_executor(SubjectSpec subject, WorkerSettings settings);

}  // namespace opvet
