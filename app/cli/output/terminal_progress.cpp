#include "app/cli/output/terminal_progress.h"

#include "octree/platform/terminal.h"

#include <cstdio>
#include <utility>

namespace cairn {
namespace {

constexpr int bar_width = 30;

/// If stderr is not a terminal, one line is logged per `logged_percent_step`, starting after `log_delay_ms`.
constexpr int logged_percent_step = 10;
constexpr double log_delay_ms = 2000;

}  // namespace

TerminalProgress::TerminalProgress(std::string title) : title_(std::move(title)), is_terminal_(is_stderr_terminal()) {}

TerminalProgress::~TerminalProgress() {
    clear_progress_bar();
}

TaskContext TerminalProgress::get_task_context() {
    return {signal_listener_.get_stop_token(), [this](double progress) { draw_progress(progress); }};
}

void TerminalProgress::draw_progress(double progress) {
    const std::scoped_lock lock(mutex_);
    const int step = is_terminal_ ? 1 : logged_percent_step;
    const int percent = static_cast<int>(progress * 100) / step * step;
    if (percent <= last_percent_ || (!is_terminal_ && stopwatch_.get_elapsed_ms() < log_delay_ms)) return;
    last_percent_ = percent;
    const std::string bar(static_cast<std::size_t>(percent * bar_width / 100), '#');
    fmt::print(stderr, "{} [{:<{}}] {:3}%{}", title_, bar, bar_width, percent, is_terminal_ ? '\r' : '\n');
}

void TerminalProgress::clear_progress_bar() {
    const std::scoped_lock lock(mutex_);
    if (is_terminal_ && std::exchange(last_percent_, -1) >= 0) std::fputs("\033[K", stderr);
}

}  // namespace cairn
