#include "octree/platform/child_process.h"

#include "octree/core/error.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace cairn {

ChildProcess::ChildProcess(std::string executable_path, std::vector<std::string> arguments) {
    const auto throw_spawn_error = [&](int error_number) {
        throw_error(DiagnosticCode::unavailable, "cannot start the executable {}: {}", executable_path,
                    std::generic_category().message(error_number));
    };
    std::vector<char*> argv{executable_path.data()};
    for (std::string& argument : arguments) argv.push_back(argument.data());
    argv.push_back(nullptr);
    std::array<int, 2> socket_pair{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, socket_pair.data()) != 0) throw_spawn_error(errno);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket_pair[1], STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    const int error_number =
        posix_spawn(&process_id_, executable_path.c_str(), &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(socket_pair[1]);
    socket_descriptor_ = socket_pair[0];
    if (error_number == 0) return;
    close(socket_descriptor_);
    throw_spawn_error(error_number);
}

ChildProcess::~ChildProcess() {
    kill(process_id_, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(process_id_, nullptr, 0));
    close(socket_descriptor_);
}

ProcessExit ChildProcess::wait_for_exit() const {
    // WNOWAIT keeps the process ID reserved until the destructor.
    siginfo_t exit_info{};
    TEMP_FAILURE_RETRY(waitid(P_PID, static_cast<id_t>(process_id_), &exit_info, WEXITED | WNOWAIT));
    const int status = exit_info.si_status;
    if (exit_info.si_code == CLD_EXITED) return {ProcessExit::Cause::exited, status};
    if (status == SIGPROF) return {ProcessExit::Cause::cpu_time_exceeded, status};
    constexpr std::array crash_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    const bool has_crashed = std::ranges::count(crash_signals, status) > 0;
    return {has_crashed ? ProcessExit::Cause::crashed : ProcessExit::Cause::killed, status};
}

}  // namespace cairn
