#pragma once

#include <stop_token>
#include <thread>

namespace cairn {

/// Turns SIGINT, SIGTERM and SIGHUP into a stop request. Construct it before any other thread starts, so that all
/// threads inherit its signal mask. The signals stay blocked after its destruction.
class StopSignalListener {
public:
    StopSignalListener();
    StopSignalListener(const StopSignalListener&) = delete;
    StopSignalListener& operator=(const StopSignalListener&) = delete;
    ~StopSignalListener();

    std::stop_token get_stop_token() const { return stop_source_.get_token(); }

private:
    std::stop_source stop_source_;
    std::jthread signal_thread_;
};

}  // namespace cairn
