#pragma once

#include <functional>
#include <utility>

namespace cairn {

/// Calls a function on destruction. The function must not throw.
class [[nodiscard]] ScopeGuard {
public:
    explicit ScopeGuard(std::function<void()> on_exit) : on_exit_(std::move(on_exit)) {}
    ScopeGuard(const ScopeGuard&) = delete;
    ScopeGuard& operator=(const ScopeGuard&) = delete;
    ~ScopeGuard() { on_exit_(); }

private:
    std::function<void()> on_exit_;
};

}  // namespace cairn
