#pragma once

#include "support/temporary_directory.h"

#include <nlohmann/json.hpp>

#include <functional>
#include <vector>

namespace cairn::test {

using Arguments = std::vector<std::string>;

Arguments operator+(Arguments first, const Arguments& second);

struct ProcessResult {
    int exit_code = 0;  ///< 128 + the signal number if terminated by a signal.
    std::string stdout_text;
    std::string stderr_text;
    std::uint64_t peak_memory_bytes = 0;

    /// Parses `stdout_text`. If it is empty, throws an error that includes `exit_code` and `stderr_text`.
    nlohmann::json parse_json() const;
};

/// A child process with a temporary home directory, and no display unless `environment` sets one. The destructor
/// terminates the process unless `wait` was called.
class Process {
public:
    /// `environment` holds "NAME=value" entries.
    explicit Process(const Arguments& command, const Arguments& environment = {});
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    ProcessResult wait();
    void send_signal(int signal) const;
    std::string read_stdout() const { return read_file(home_directory_ / ".out"); }
    const Path& get_home_directory() const { return home_directory_.get_path(); }

    /// Returns the user and system CPU time used so far, in clock ticks.
    long read_cpu_ticks() const;

    /// Returns the niceness of each running thread.
    std::vector<long> list_thread_niceness() const;

    /// Returns the value of `key` in /proc/PID/status, such as "VmRSS" in kB.
    long read_status_field(const std::string& key) const;
    std::size_t count_open_files() const;

private:
    TemporaryDirectory home_directory_;
    int pid_ = 0;
};

/// Scales the program's retry backoff, for tests that wait until the retries are exhausted.
inline constexpr const char* short_backoff_environment_entry = "CAIRN_RETRY_DELAY_SCALE=0.05";

/// Returns the path of the cairn executable in the directory of the test executable.
std::string get_program_path();

ProcessResult run_cairn(const Arguments& arguments, const Arguments& environment = {});

/// Polls `condition` until it returns true. Returns false after a timeout of 30 seconds.
bool wait_until(const std::function<bool()>& condition);

}  // namespace cairn::test
