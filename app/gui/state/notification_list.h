#pragma once

#include "octree/core/diagnostic.h"
#include "octree/core/stopwatch.h"

#include <cstdint>
#include <vector>

namespace cairn {

struct Notification {
    Diagnostic diagnostic;
    Stopwatch age{};

    /// Errors are shown until the user dismisses them.
    bool has_timeout() const { return diagnostic.severity != Severity::error; }
};

/// Returns a diagnostic that reports a success or a state.
Diagnostic make_status_message(std::string message);

/// The messages that the window displays, oldest first.
class NotificationList {
public:
    const std::vector<Notification>& get_notifications() const { return notifications_; }

    /// Increases whenever the list changes.
    std::uint64_t get_revision() const { return revision_; }

    void add(Diagnostic diagnostic);
    void remove(std::size_t index);

    /// Removes the notifications whose diagnostic has `context`, as added by `Diagnostic::with_context`.
    void remove_by_context(std::string_view context);
    void remove_expired();
    bool has_pending_timeout() const;

private:
    std::vector<Notification> notifications_;
    std::uint64_t revision_ = 0;
};

}  // namespace cairn
