#include "support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <sstream>
#include <thread>

namespace cairn::test {
namespace {

std::vector<char*> to_c_string_array(Arguments& strings) {
    std::vector<char*> pointers;
    for (std::string& entry : strings) pointers.push_back(entry.data());
    pointers.push_back(nullptr);
    return pointers;
}

/// `field_number` is as in proc(5). Field 2 is the command name in parentheses, which may contain spaces.
long parse_stat_field(const std::string& stat_text, int field_number) {
    std::istringstream fields(stat_text.substr(stat_text.rfind(')') + 1));
    std::string field;
    for (int current_number = 3; current_number <= field_number; ++current_number) fields >> field;
    return std::stol(field);
}

}  // namespace

Arguments operator+(Arguments first, const Arguments& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

nlohmann::json ProcessResult::parse_json() const {
    if (stdout_text.empty())
        throw std::runtime_error("no output; exit status " + std::to_string(exit_code) + ": " + stderr_text);
    return nlohmann::json::parse(stdout_text);
}

Process::Process(const Arguments& command, const Arguments& environment) {
    // The shader cache is the only state shared between runs.
    const Path shader_cache_directory = Path(get_program_path()).parent_path() / "shader-cache";
    Arguments arguments = command;
    Arguments environment_entries =
        environment + Arguments{"HOME=" + get_home_directory().string(),
                                "XDG_RUNTIME_DIR=" + get_home_directory().string(), "PATH=/usr/local/bin:/usr/bin:/bin",
                                "LANG=C.UTF-8", "MESA_SHADER_CACHE_DIR=" + shader_cache_directory.string()};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 1, (home_directory_ / ".out").c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&actions, 2, (home_directory_ / ".err").c_str(), O_WRONLY | O_CREAT, 0600);
    const int error_code =
        posix_spawnp(&pid_, arguments.front().c_str(), &actions, nullptr, to_c_string_array(arguments).data(),
                     to_c_string_array(environment_entries).data());
    posix_spawn_file_actions_destroy(&actions);
    if (error_code != 0)
        throw std::system_error(error_code, std::generic_category(), "cannot run " + arguments.front());
}

Process::~Process() {
    if (pid_ == 0) return;
    send_signal(SIGTERM);
    waitpid(pid_, nullptr, 0);
}

void Process::send_signal(int signal) const {
    kill(pid_, signal);
}

ProcessResult Process::wait() {
    int wait_status = 0;
    rusage usage{};
    wait4(std::exchange(pid_, 0), &wait_status, 0, &usage);
    return {WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status), read_stdout(),
            read_file(home_directory_ / ".err"), static_cast<std::uint64_t>(usage.ru_maxrss) * 1024};
}

long Process::read_cpu_ticks() const {
    constexpr int user_time_field = 14;
    constexpr int system_time_field = 15;
    const std::string stat_text = read_file("/proc/" + std::to_string(pid_) + "/stat");
    return parse_stat_field(stat_text, user_time_field) + parse_stat_field(stat_text, system_time_field);
}

std::vector<long> Process::list_thread_niceness() const {
    constexpr int niceness_field = 19;
    std::vector<long> niceness_values;
    for (const Path& thread_directory :
         std::filesystem::directory_iterator("/proc/" + std::to_string(pid_) + "/task")) {
        const std::string stat_text = read_file(thread_directory / "stat");
        if (!stat_text.empty()) niceness_values.push_back(parse_stat_field(stat_text, niceness_field));
    }
    return niceness_values;
}

long Process::read_status_field(const std::string& key) const {
    const std::string status_text = read_file("/proc/" + std::to_string(pid_) + "/status");
    return std::stol(status_text.substr(status_text.find(key + ':') + key.size() + 1));
}

std::size_t Process::count_open_files() const {
    return static_cast<std::size_t>(
        std::distance(std::filesystem::directory_iterator("/proc/" + std::to_string(pid_) + "/fd"), {}));
}

std::string get_program_path() {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "cairn";
}

ProcessResult run_cairn(const Arguments& arguments, const Arguments& environment) {
    return Process(Arguments{get_program_path()} + arguments, environment).wait();
}

bool wait_until(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    return true;
}

}  // namespace cairn::test
