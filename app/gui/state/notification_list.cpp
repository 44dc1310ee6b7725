#include "app/gui/state/notification_list.h"

#include <algorithm>

namespace cairn {

Diagnostic make_status_message(std::string message) {
    return {.message = std::move(message), .severity = Severity::info};
}

void NotificationList::add(Diagnostic diagnostic) {
    notifications_.push_back({std::move(diagnostic)});
    ++revision_;
}

void NotificationList::remove(std::size_t index) {
    notifications_.erase(notifications_.begin() + static_cast<std::ptrdiff_t>(index));
    ++revision_;
}

void NotificationList::remove_by_context(std::string_view context) {
    revision_ += std::erase_if(notifications_, [&](const Notification& notification) {
        return notification.diagnostic.message.starts_with(context);
    });
}

void NotificationList::remove_expired() {
    constexpr double timeout_ms = 5000;
    revision_ += std::erase_if(notifications_, [](const Notification& notification) {
        return notification.has_timeout() && notification.age.get_elapsed_ms() > timeout_ms;
    });
}

bool NotificationList::has_pending_timeout() const {
    return std::ranges::any_of(notifications_, &Notification::has_timeout);
}

}  // namespace cairn
