#pragma once

#include "octree/platform/socket_view.h"

#include <cstdint>
#include <string>
#include <vector>

namespace cairn {

struct ProcessExit {
    enum class Cause : std::uint8_t {
        exited,
        crashed,            ///< A fault or an abort.
        cpu_time_exceeded,  ///< See `set_cpu_time_limit`.
        killed,             ///< An external signal, such as one from the OOM killer.
    };

    Cause cause = Cause::exited;
    int status = 0;  ///< The exit status for `Cause::exited`, otherwise the signal number.
};

/// A process whose standard input is a socket to this process, and whose stdout and stderr are discarded. The
/// destructor kills it.
class ChildProcess {
public:
    /// Throws `UnavailableError`, never `NotFoundError`, if the process cannot start.
    ChildProcess(std::string executable_path, std::vector<std::string> arguments);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess();

    SocketView get_socket() const { return SocketView(socket_descriptor_); }

    ProcessExit wait_for_exit() const;

private:
    int process_id_ = 0;
    int socket_descriptor_ = -1;
};

}  // namespace cairn
