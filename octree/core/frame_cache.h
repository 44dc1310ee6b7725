#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>

namespace cairn {

/// Caches values derived from objects, such as their GPU copies, across frames. Holds only weak references to the
/// source objects.
template <typename Value>
class FrameCache {
public:
    /// Returns the value for `source`, default-constructed if it is not cached.
    Value& get_or_create(const std::shared_ptr<const void>& source) {
        auto [entry, is_new] = entries_.try_emplace(source.get());
        if (!is_new && entry->second.source.expired()) entry->second.value = {};  // The address was reused.
        entry->second.source = source;
        entry->second.last_used_frame = frame_index_;
        return entry->second.value;
    }

    /// Values stay cached for `max_idle_frames` after their last use, in case their sources re-enter the view.
    void end_frame(std::uint64_t max_idle_frames = 30) {
        ++frame_index_;
        evict_unused(max_idle_frames);
    }

    /// With `max_idle_frames` 0, evicts every entry not accessed by `get_or_create` in the current frame.
    void evict_unused(std::uint64_t max_idle_frames) {
        std::erase_if(entries_, [&](const auto& entry) {
            return entry.second.last_used_frame + max_idle_frames < frame_index_ || entry.second.source.expired();
        });
    }

private:
    struct Entry {
        Value value;
        std::weak_ptr<const void> source;
        std::uint64_t last_used_frame = 0;
    };

    std::unordered_map<const void*, Entry> entries_;
    std::uint64_t frame_index_ = 0;
};

}  // namespace cairn
