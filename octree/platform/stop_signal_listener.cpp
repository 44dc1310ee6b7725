#include "octree/platform/stop_signal_listener.h"

#include <csignal>

namespace cairn {

StopSignalListener::StopSignalListener() {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, signal);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    signal_thread_ = std::jthread([this, signals] {
        int signal = 0;
        sigwait(&signals, &signal);
        stop_source_.request_stop();
    });
}

StopSignalListener::~StopSignalListener() {
    pthread_kill(signal_thread_.native_handle(), SIGHUP);
}

}  // namespace cairn
