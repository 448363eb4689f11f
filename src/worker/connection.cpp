#include "worker/connection.h"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>
#include <thread>

#include "graph/error.h"

namespace opvet {
namespace {

using namespace std::chrono_literals;

constexpr size_t kSmallestRead = size_t{64} << 10;
constexpr size_t kComplaintsKept = 2 << 10;
constexpr int kStopCheckMilliseconds = 50;
constexpr auto kTimeToExit =
    3s;  // Enough for a supervisor to kill its worker and what that forked.

// Sockets rather than pipes, as only they can be written to without the risk of SIGPIPE. Returns
// the far end.
Descriptor open_stream(Descriptor& near_end) {
  int ends[2];
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "open a stream to the worker");
  constexpr int kBufferSize = 1 << 20;
  for (const int end : ends) setsockopt(end, SOL_SOCKET, SO_SNDBUF, &kBufferSize, sizeof(int));
  near_end = Descriptor(ends[0]);
  return Descriptor(ends[1]);
}

// In a session of its own, so that a terminal's Ctrl-C reaches only opvet.
pid_t spawn(const WorkerSettings& settings, std::span<const Descriptor> standard_streams) {
  std::vector<std::string> words{settings.worker};
  if (!settings.launcher.empty()) {
    words = {"/bin/sh", "-c", settings.launcher + " \"$1\"", "launcher", settings.worker};
  }
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < std::ssize(standard_streams); ++number) {
    const Descriptor& stream = standard_streams[number];
    if (stream.is_open()) posix_spawn_file_actions_adddup2(&actions, stream.get(), number);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t process = 0;
  const int error =
      posix_spawnp(&process, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  require(error == 0, "cannot start the worker {}: {}", words[0],
          std::generic_category().message(error));
  return process;
}

bool would_block() { return errno == EAGAIN || errno == EINTR; }

}  // namespace

Connection::Connection(const WorkerSettings& settings) : stop_(settings.stop) {
  const Descriptor far_ends[] = {open_stream(to_worker_), open_stream(from_worker_),
                                 settings.debug ? Descriptor() : open_stream(stderr_)};
  process_ = spawn(settings, far_ends);
}

Connection::~Connection() { hang_up(); }

void Connection::send() {
  if (outgoing.empty()) return;
  const ssize_t count = ::send(to_worker_.get(), outgoing.bytes().data(), outgoing.size(),
                               MSG_DONTWAIT | MSG_NOSIGNAL);
  if (count >= 0) {
    outgoing.drop_front(count);
  } else if (!would_block()) {
    close_outgoing();  // The other stream will tell why.
  }
}

void Connection::close_outgoing() {
  outgoing.drop_front(outgoing.size());
  to_worker_ = Descriptor();
}

Connection::Event Connection::wait(size_t wanted, Seconds patience) {
  const bool had_outgoing = !outgoing.empty();
  for (Seconds silence{}; silence <= patience;) {
    if (stop_ != nullptr && *stop_) return kStopped;
    send();
    if (had_outgoing && outgoing.empty()) return kAllSent;

    const std::span<uint8_t> room = incoming.room(std::max(wanted, kSmallestRead));
    const ssize_t count = recv(from_worker_.get(), room.data(), room.size(), MSG_DONTWAIT);
    if (count > 0) {
      incoming.commit(count);
      return kReceived;
    }
    if (count == 0 || !would_block()) return kEnded;

    pollfd streams[] = {{.fd = from_worker_.get(), .events = POLLIN},
                        {.fd = outgoing.empty() ? -1 : to_worker_.get(), .events = POLLOUT},
                        {.fd = stderr_.get(), .events = POLLIN}};
    const auto before = Clock::now();
    poll(streams, std::size(streams), kStopCheckMilliseconds);
    // Time in which opvet itself was stopped does not count.
    silence += std::min<Seconds>(Clock::now() - before, 250ms);
    if (streams[1].revents != 0) silence = {};
    if (streams[2].revents != 0) read_complaints();
  }
  return kSilent;
}

// False if there was nothing to read.
bool Connection::read_complaints() {
  char text[4096];
  const ssize_t count = recv(stderr_.get(), text, sizeof text, MSG_DONTWAIT);
  if (count <= 0) {
    if (count == 0) stderr_ = Descriptor();
    return false;
  }
  complaints_.append(text, count);
  complaints_.erase(0, complaints_.size() - std::min(complaints_.size(), kComplaintsKept));
  return true;
}

std::string Connection::hang_up() {
  if (process_ == 0) return ending_;
  close_outgoing();
  from_worker_ = Descriptor();

  // It is not reaped yet, which keeps the group's number from going to another process.
  const auto deadline = Clock::now() + kTimeToExit;
  for (auto pause = 50us; Clock::now() < deadline;
       pause = std::min<decltype(pause)>(2 * pause, 10ms)) {
    siginfo_t exited{};
    const int result = waitid(P_PID, process_, &exited, WEXITED | WNOHANG | WNOWAIT);
    if (read_complaints()) continue;
    if (result != 0 || exited.si_pid != 0) break;
    std::this_thread::sleep_for(pause);
  }
  kill(-process_, SIGKILL);
  int status = 0;
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
  }
  process_ = 0;
  return ending_ = describe_ending(status);
}

}  // namespace opvet
